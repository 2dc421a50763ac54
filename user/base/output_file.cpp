#include "base/output_file.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace ts {
namespace {

constexpr mode_t private_mode = 0600;

} // namespace

OutputFile::OutputFile(const std::string& path, Kind kind) : path_(path), kind_(kind) {
    if (path.empty() || path == "-")
        return;
    const mode_t mode = kind == Kind::results ? 0666 : private_mode;
    file_ = Fd(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    created_ = static_cast<bool>(file_);
    if (!file_ && errno == EEXIST)
        file_ = Fd(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file_)
        throw Error(ExitStatus::usage, with_reason("cannot write to " + quote(path), errno));
    if (kind == Kind::trace && !created_ && is_regular_file(file_.get()))
        throw Error(ExitStatus::usage, quote(path) + " already exists",
                    "Choose another name, or add --force to replace it.");
}

OutputFile::~OutputFile() {
    if (created_ && !begun_)
        unlink(path_.c_str());
}

void OutputFile::begin() {
    begun_ = true;
    if (!file_ || created_ || !is_regular_file(file_.get()))
        return;
    if (kind_ != Kind::results && fchmod(file_.get(), private_mode) != 0)
        check(errno);
    check(ftruncate(file_.get(), 0) == 0 ? 0 : errno);
}

void OutputFile::write(std::string_view bytes) {
    if (!begun_)
        begin();
    check(write_all(descriptor(), bytes));
}

void OutputFile::sync() {
    if (is_regular_file(descriptor()) && fsync(descriptor()) != 0 && errno != EINVAL)
        check(errno);
}

void OutputFile::check(int reason) const {
    if (reason == EPIPE)
        throw OutputClosed();
    if (reason != 0)
        throw Error(ExitStatus::failed, with_reason("cannot write to " + name(), reason));
}

bool OutputFile::is_terminal() const {
    return isatty(descriptor()) != 0;
}

int OutputFile::descriptor() const {
    return file_ ? file_.get() : STDOUT_FILENO;
}

std::string OutputFile::name() const {
    return file_ ? quote(path_) : "standard output";
}

} // namespace ts
