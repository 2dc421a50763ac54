#include "app/plugin/hold.hpp"

#include "app/stack_feed.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "node/cgroup/cgroups.hpp"
#include "node/denial.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>

namespace ts {
namespace {

// The plugin writes a line every second. A connection to a laptop that is asleep or offline can
// stay open for hours, so silence counts as its end.
constexpr std::chrono::milliseconds longest_silence = std::chrono::seconds(30);

void check_node(const SourceOptions& options) try {
    const CpuMount mount = find_host_mount(options.host_root);
    // The plugin then starts a pod that has these rights.
    if (const auto obstacle = obstacle_to_program_names(mount.root);
        obstacle && options.probes.stack_rate != 0)
        throw Denied(*obstacle, "The chart's value stacks gives those rights to the DaemonSet.");
    const Probes probes(options.probes);
} catch (const Denied& denied) {
    if (!denied.missing().empty())
        write_all(STDOUT_FILENO, format("lacks {}\n", denied.missing()));
    throw;
}

} // namespace

ExitStatus run_hold(const ReportOptions& options) {
    check_report(options);
    check_node(options.source);
    return run_wait();
}

ExitStatus run_wait() {
    write_all(STDOUT_FILENO, format("ready {}\n", getpid()));

    std::array<char, 256> lines{};
    pollfd input{STDIN_FILENO, POLLIN, 0};
    while (poll(&input, 1, static_cast<int>(longest_silence.count())) > 0 &&
           read(STDIN_FILENO, lines.data(), lines.size()) > 0) {
    }
    return ExitStatus::done;
}

} // namespace ts
