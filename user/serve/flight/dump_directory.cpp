#include "serve/flight/dump_directory.hpp"

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "trace/format.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ctime>
#include <map>

namespace ts {
namespace {

constexpr std::string_view trace_suffix = ".trace";
constexpr std::string_view partial_suffix = ".part";

// Returns text such as `shop_checkout_app@20260301T120410.250Z`.
std::string stem_of(std::string_view workload, WallTime time) {
    constexpr std::size_t max_length = 160;
    std::string stem(workload.substr(workload.size() - std::min(workload.size(), max_length)));
    std::ranges::replace_if(
        stem, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '.'; }, '_');
    stem.erase(0, stem.find_first_not_of("-._"));
    const auto milliseconds =
        std::chrono::floor<std::chrono::milliseconds>(time).time_since_epoch().count();
    const std::time_t seconds = milliseconds / 1000;
    std::tm parts{};
    std::array<char, 32> text{};
    if (gmtime_r(&seconds, &parts) != nullptr)
        (void)std::strftime(text.data(), text.size(), "%Y%m%dT%H%M%S", &parts);
    return format("{}@{}.{:03}Z", stem.empty() ? "group" : stem, text.data(), milliseconds % 1000);
}

// A file name ends in a checksum of the name and the inode. A trace that someone has renamed,
// copied or brought from another node fails that check, and is never deleted. So the recorder needs
// no list of its files, which could be lost.
std::string with_checksum(std::string_view stem, ino_t inode) {
    return format("{}-{:08x}", stem, trace::checksum_of(format("{} {}", stem, inode)));
}

std::string_view workload_in(std::string_view name) {
    return name.substr(0, name.find('@'));
}

} // namespace

DumpDirectory::DumpDirectory(std::string path, std::uint64_t max_bytes)
    : path_(std::move(path)), max_bytes_(max_bytes) {
    int reason = 0;
    for (std::size_t end = 0; end != std::string::npos;) {
        end = path_.find('/', end + 1);
        if (mkdir(path_.substr(0, end).c_str(), 0755) != 0 && errno != EEXIST && reason == 0)
            reason = errno;
    }
    if (faccessat(AT_FDCWD, path_of(".").c_str(), W_OK | X_OK, AT_EACCESS) != 0)
        throw Error(ExitStatus::failed,
                    with_reason("cannot write to " + quote(path_),
                                errno == ENOENT && reason != 0 ? reason : errno));
    for (const std::string& name : names_in(path_)) {
        if (const auto file = own_file(name);
            file && !(name.ends_with(partial_suffix) && unlink(path_of(name).c_str()) == 0))
            files_.push_back(*file);
    }
    std::ranges::sort(files_, {}, [](const File& file) {
        return std::string_view(file.name).substr(workload_in(file.name).size());
    });
}

std::string DumpDirectory::path_of(std::string_view name) const {
    return format("{}{}{}", path_, path_.ends_with('/') ? "" : "/", name);
}

std::optional<DumpDirectory::File> DumpDirectory::own_file(const std::string& name) const {
    struct stat status {};
    if (lstat(path_of(name).c_str(), &status) != 0 || !S_ISREG(status.st_mode))
        return std::nullopt;
    const std::string own = with_checksum(name.substr(0, name.rfind('-')), status.st_ino);
    if (name != own + std::string(trace_suffix) && name != own + std::string(partial_suffix))
        return std::nullopt;
    return File{name, static_cast<std::uint64_t>(status.st_size)};
}

std::uint64_t DumpDirectory::bytes() const {
    std::uint64_t total = 0;
    for (const File& file : files_)
        total += file.bytes;
    return total;
}

// The workload that uses the most space loses its oldest trace first. A workload's only trace is
// deleted last.
void DumpDirectory::make_room(const File& incoming) {
    while (!files_.empty() && bytes() + incoming.bytes > max_bytes_) {
        struct DiskUsage {
            std::uint64_t files = 0;
            std::uint64_t bytes = 0;
        };
        std::map<std::string_view, DiskUsage> usage_by_workload{
            {workload_in(incoming.name), {1, incoming.bytes}}};
        for (const File& file : files_) {
            DiskUsage& usage = usage_by_workload[workload_in(file.name)];
            usage = {usage.files + 1, usage.bytes + file.bytes};
        }
        const auto chosen = std::ranges::max_element(files_, {}, [&](const File& file) {
            const DiskUsage& usage = usage_by_workload[workload_in(file.name)];
            return usage.files > 1 ? usage.bytes : 0;
        });
        if (own_file(chosen->name)) {
            if (unlink(path_of(chosen->name).c_str()) != 0)
                throw Error(ExitStatus::failed,
                            with_reason("cannot delete " + quote(path_of(chosen->name)), errno));
            ++deleted_;
        }
        files_.erase(chosen);
    }
}

std::string DumpDirectory::save(std::string_view workload, WallTime time, std::string_view bytes) {
    const std::string stem = stem_of(workload, time);
    std::string path = path_of(stem);
    const auto failure = [&](int reason) {
        return Error(ExitStatus::failed, with_reason("cannot write to " + quote(path_), reason));
    };
    const Fd file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!file)
        throw failure(errno);
    const auto rename_to = [&](const std::string& name) {
        const std::string next = path_of(name);
        if (rename(path.c_str(), next.c_str()) != 0)
            throw failure(errno);
        path = next;
    };
    try {
        struct stat status {};
        if (fstat(file.get(), &status) != 0)
            throw failure(errno);
        const std::string own = with_checksum(stem, status.st_ino);
        const File incoming{own + std::string(trace_suffix), bytes.size()};
        rename_to(own + std::string(partial_suffix));
        make_room(incoming);
        if (const int reason = write_all(file.get(), bytes); reason != 0)
            throw failure(reason);
        if (fsync(file.get()) != 0 && errno != EINVAL)
            throw failure(errno);
        rename_to(incoming.name);
        files_.push_back(incoming);
    } catch (const Error&) {
        unlink(path.c_str());
        throw;
    }
    return path;
}

} // namespace ts
