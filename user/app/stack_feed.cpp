#include "app/stack_feed.hpp"

#include "base/clock.hpp"
#include "base/log.hpp"
#include "node/denial.hpp"

#include <linux/capability.h>
#include <sys/resource.h>

namespace ts {

StackFeed::StackFeed(StackSampler& sampler, const std::string& root, GroupsOf groups_of,
                     EventSink& sink)
    : sampler_(sampler), root_(root), kernel_("/proc/kallsyms"), symbolizer_(root + "/proc"),
      merger_({std::move(groups_of),
               [this, sees = symbols::shows_node_processes(root + "/proc")](symbols::RawStack raw) {
                   return sees ? symbolizer_.submit(std::move(raw))
                               : symbols::unnamed_job(FrameKind::forbidden);
               },
               kernel_},
              sink) {}

void StackFeed::poll() {
    merger_.add_lost(sampler_.drain([this](RecordBytes record) { merger_.add(record); }));
    merger_.release();
    if (const Time time = now(); time >= next_cpu_check_) {
        next_cpu_check_ = time + std::chrono::seconds(1);
        sampler_.follow_online_cpus();
    }
}

void StackFeed::warn_of_missing_rights() const {
    for (const auto& obstacle :
         {obstacle_to_program_names(root_), obstacle_to_kernel_names(kernel_)}) {
        if (obstacle)
            warn(*obstacle + ".");
    }
}

std::optional<std::string> obstacle_to_program_names(const std::string& root) {
    if (!symbols::shows_node_processes(root + "/proc"))
        return "the functions of programs cannot be named, because this process cannot see the "
               "node's processes. A pod needs hostPID and CAP_SYS_PTRACE, and a Docker container "
               "needs --pid=host";
    if (!has_capability(read_denial_evidence(), CAP_SYS_PTRACE))
        return "the functions of most programs cannot be named, because this process lacks "
               "CAP_SYS_PTRACE";
    return std::nullopt;
}

std::optional<std::string> obstacle_to_kernel_names(const symbols::KernelSymbols& kernel) {
    if (!kernel.is_empty())
        return std::nullopt;
    return "the kernel's functions cannot be named, because /proc/kallsyms hides their addresses. "
           "That needs CAP_SYSLOG, and kernel.kptr_restrict below 2";
}

void raise_open_file_limit() {
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

} // namespace ts
