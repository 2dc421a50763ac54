#include "cli/session.hpp"

#include "analysis/selector.hpp"
#include "base/calendar.hpp"
#include "base/clock.hpp"
#include "base/format.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "capture/capture.hpp"
#include "node/child.hpp"
#include "node/temporary_group.hpp"
#include "view/words.hpp"

#include <poll.h>
#include <sys/wait.h>

#include <array>

namespace ts {
namespace {

std::vector<Cgroup> selected_cgroups(const TraceOptions& options, const CpuMount& mount) {
    std::vector<Cgroup> cgroups;
    for (const std::string& typed : options.cgroups)
        std::ranges::copy(find_cgroups(mount, typed), std::back_inserter(cgroups));
    for (const int pid : options.pids)
        cgroups.push_back(cgroup_of_process(mount, pid));
    return cgroups;
}

void announce(const TraceOptions& options, const Host& host, const std::vector<Cgroup>& cgroups,
              const std::vector<GroupId>& out_of_reach) {
    const std::string what = cgroups.empty()       ? "every limited cgroup"
                             : cgroups.size() == 1 ? printable(cgroups.front().path)
                                                   : show_count(cgroups.size(), "cgroup");
    const std::string until = options.duration          ? "for " + show_duration(*options.duration)
                              : options.program.empty() ? "until Ctrl-C"
                                                        : "until the command exits";
    const std::string& hook = host.hooks.front();
    tell_user(format("Tracing {} {}, from {} (Linux {}, {} throttling, {}).", what, until,
                     show_date_and_time(on_the_wall(now(), unix_offset())), printable(host.kernel),
                     name_of(host.model), hook.substr(0, hook.find(':'))));
    for (const std::string& caveat : host.caveats)
        warn("less exact: " + caveat);
    for (const Cgroup& cgroup : cgroups) {
        if (std::ranges::count(out_of_reach, cgroup.id) > 0)
            warn(format("the cpu controller is not enabled for {}, so only limits above it can "
                        "be shown",
                        quote(cgroup.path)));
    }
}

// Returns the time at which the trace ends.
Time follow(Capture& capture, int wake_fd, Signals& signals, std::optional<Child>& child,
            Time deadline, const Consumer& consumer) {
    for (;;) {
        const Time time = now();
        // A tracer that was stopped past its deadline cannot tell the usage up to it any more.
        if (time >= deadline)
            return time - deadline < std::chrono::milliseconds(20) ? deadline : time;
        if (signals.asked_to_end() || (child && child->status()))
            return time;
        capture.poll();
        consumer.on_poll();

        const Duration wait = std::clamp(deadline - now(), Duration(), Capture::poll_interval);
        const timespec timeout{.tv_sec = 0, .tv_nsec = wait.count()};
        std::array<pollfd, 2> sources{{{signals.fd(), POLLIN, 0}, {wake_fd, POLLIN, 0}}};
        ppoll(sources.data(), sources.size(), &timeout, nullptr);
    }
}

CommandResult end_command(Child& child, const std::vector<std::string>& arguments,
                          bool interrupted) {
    CommandResult result{arguments, {}, {}, interrupted || !child.status()};
    const int status = child.end();
    if (WIFEXITED(status))
        result.exit_status = WEXITSTATUS(status);
    else
        result.signal = WTERMSIG(status);
    return result;
}

class Tee : public EventSink {
public:
    explicit Tee(std::vector<EventSink*> sinks) : sinks_(std::move(sinks)) {}

    void accept(const Event& event) override {
        for (EventSink* sink : sinks_)
            sink->accept(event);
    }

private:
    std::vector<EventSink*> sinks_;
};

} // namespace

ExitStatus trace_kernel(const TraceOptions& options, const Consumer& consumer) {
    const std::optional<Limit> limit = requested_limit(options);
    const std::string program =
        options.program.empty() ? "" : find_program(options.program.front());
    CpuMount mount = find_cpu_mount();
    // A wrong path is told first, even on a node that cannot be traced.
    const std::optional<GroupId> top = partial_top(mount);
    if (!top)
        selected_cgroups(options, mount);

    Signals signals;
    Probes probes(options.probes);
    if (const auto path = top ? path_in_kernel(probes, *top) : std::nullopt)
        set_true_top(mount, *path);
    std::vector<Cgroup> cgroups = selected_cgroups(options, mount);
    std::optional<TemporaryGroup> group;
    if (limit)
        cgroups = {group.emplace(mount, *limit).cgroup()};

    Selection selection{.wishes = {}, .with_ancestors = !group};
    std::vector<GroupId> followed;
    for (const Cgroup& cgroup : cgroups) {
        selection.wishes.push_back({cgroup.path});
        // The scheduler keeps no account for the root.
        if (cgroup.path != "/")
            followed.push_back(cgroup.id);
    }
    // A glob also takes cgroups that are made later.
    for (const std::string& typed : options.cgroups)
        selection.wishes.push_back({normal_path(mount, typed)});
    Tee tee(consumer.sinks);
    Selector selector(std::move(selection), tee);
    Host host = describe_host(probes, mount.version);
    host.switches = options.probes.switches;
    Capture capture(probes, host, std::move(followed), selector);
    capture.mute_unless({[&](GroupId id) { return selector.is_selected(id); },
                         [&] { return selector.late_selections(); }});
    const Time start = capture.start();
    announce(options, host, cgroups, capture.out_of_reach());

    std::optional<Child> child;
    if (!program.empty())
        child.emplace(Child::Launch{program, options.program, group ? group->entrance() : -1,
                                    consumer.uses_standard_output, signals.original_mask()});
    const Time deadline = options.duration ? start + *options.duration : Time::max();
    const Time time =
        capture.finish(follow(capture, probes.wake_fd(), signals, child, deadline, consumer));
    event::End end;
    // Ctrl-C reaches the command too, and dying of it is no failure of its own.
    if (child)
        end.command = end_command(*child, options.program, signals.asked_to_end());
    selector.accept({time, 0, end});
    return end.command && end.command->failed() ? ExitStatus::command_failed : ExitStatus::done;
}

} // namespace ts
