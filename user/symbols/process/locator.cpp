#include "symbols/process/locator.hpp"

#include "symbols/process/open_files.hpp"

#include <sys/stat.h>

#include <algorithm>

namespace ts::symbols {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_processes = 1024;
// A process that has exited is kept for a moment, because the next one often runs the same program.
constexpr Clock::duration keep_after_exit = 2s;
constexpr Clock::duration keep_while_idle = 5min;

} // namespace

void Locator::run(Job& job) {
    if (processes_.size() >= max_processes && !processes_.contains(job.raw.process))
        processes_.erase(std::ranges::min_element(
            processes_, {}, [](const auto& one) { return one.second.last_used(); }));
    Process& process =
        processes_.try_emplace(job.raw.process, proc_, job.raw.process).first->second;
    process.locate(job, [this](OpenFile file) { return share(std::move(file)); });
}

std::shared_ptr<const OpenFile> Locator::share(OpenFile file) {
    struct stat status {};
    fstat(file.fd.get(), &status);
    std::weak_ptr<const OpenFile>& known = files_[{status.st_dev, status.st_ino, status.st_size,
                                                   status.st_ctim.tv_sec, status.st_ctim.tv_nsec}];
    std::shared_ptr<const OpenFile> shared = known.lock();
    if (!shared)
        known = shared = keep_open(std::move(file));
    return shared;
}

void Locator::clean_up() {
    std::erase_if(processes_, [now = Clock::now()](const auto& one) {
        const Clock::duration idle = now - one.second.last_used();
        return idle > keep_while_idle || (idle > keep_after_exit && !one.second.is_alive());
    });
    std::erase_if(files_, [](const auto& one) { return one.second.expired(); });
}

} // namespace ts::symbols
