#include "app/live_session.hpp"

#include "analysis/filter/event_filter.hpp"
#include "app/caveat_notices.hpp"
#include "app/selector_resolution.hpp"
#include "app/selector_suggestions.hpp"
#include "app/sizing_feed.hpp"
#include "base/clock.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "capture/capture.hpp"
#include "domain/caveats.hpp"
#include "domain/enum_names.hpp"
#include "event_fan_out.hpp"
#include "node/cgroup/own_limit.hpp"
#include "node/cgroup/temporary_group.hpp"
#include "node/names/enricher.hpp"
#include "node/process/child_process.hpp"
#include "node/sched_ext.hpp"

#include <poll.h>
#include <sys/wait.h>

#include <array>

namespace ts {
namespace {

// The root cgroup is left out, because the scheduler keeps no counters for it.
std::vector<NamedCgroup> to_follow(const std::vector<Cgroup>& cgroups) {
    std::vector<NamedCgroup> followed;
    for (const Cgroup& cgroup : cgroups) {
        if (cgroup.path != "/")
            followed.push_back({cgroup.id, {cgroup.path, cgroup.path.substr(1)}});
    }
    return followed;
}

void announce(const SourceOptions& options, const Host& host, const std::vector<Cgroup>& cgroups,
              const std::vector<NamedCgroup>& without_cpu_controller) {
    const std::string what = cgroups.empty() && options.select == SelectorOptions{}
                                 ? "every limited cgroup"
                             : cgroups.empty()     ? "each matching cgroup that starts,"
                             : cgroups.size() == 1 ? printable(cgroups.front().path)
                                                   : format_count(cgroups.size(), "cgroup");
    const std::string until = options.duration ? "for " + format_duration(*options.duration)
                              : options.program.empty() ? "until Ctrl-C"
                                                        : "until the command exits";
    const std::string& hook = host.hooks.front();
    inform(format("Tracing {} {}, from {} (Linux {}, {} throttling, {}).", what, until,
                  format_date_and_time(to_wall_time(now(), unix_offset())), printable(host.kernel),
                  name_of(host.model), hook.substr(0, hook.find(':'))));
    warn_of_caveats(host.caveats);
    for (const NamedCgroup& cgroup : without_cpu_controller)
        warn(format("the cpu controller is not enabled for {}, so only the limits of its parents "
                    "can be shown",
                    quote(cgroup.identity.path)));
}

// A CaveatUpdater keeps the stream's caveats true while sched_ext schedulers start and stop.
class CaveatUpdater {
public:
    CaveatUpdater(SchedExtWatch watch, Capture& capture, std::vector<std::string> caveats,
                  Time start)
        : watch_(std::move(watch)), capture_(capture), caveats_(std::move(caveats)),
          checked_at_(start) {}

    // Returns the caveats that have applied since the last update.
    const std::vector<std::string>& update(Time time) {
        const Time since = std::min(std::exchange(checked_at_, time), time);
        const bool had_caveat = std::ranges::count(caveats_, sched_ext_caveat) > 0;
        if (watch_.was_in_use() == had_caveat)
            return caveats_;
        if (had_caveat)
            std::erase(caveats_, sched_ext_caveat);
        else
            caveats_.emplace_back(sched_ext_caveat);
        capture_.set_caveats(since, caveats_);
        return caveats_;
    }

private:
    SchedExtWatch watch_;
    Capture& capture_;
    std::vector<std::string> caveats_;
    Time checked_at_;
};

// Polls until the trace should end, and returns that time.
Time poll_until_end(Capture& capture, Probes& probes, Signals& signals,
                    std::optional<ChildProcess>& child, Time deadline, int input,
                    const std::function<void(Time)>& before_poll,
                    const std::function<bool()>& on_poll) {
    for (;;) {
        const Time time = now();
        // If the tracer was suspended past its deadline, the usage at the deadline is no longer
        // known.
        if (time >= deadline)
            return time - deadline < std::chrono::milliseconds(20) ? deadline : time;
        if (signals.exit_requested() || (child && child->status()))
            return time;
        before_poll(time);
        capture.poll();
        if (!on_poll())
            return now();

        const Duration wait = std::clamp(deadline - now(), Duration(), capture.time_to_next_poll());
        const timespec timeout{.tv_sec = 0, .tv_nsec = wait.count()};
        std::array<pollfd, 3> sources{
            {{signals.fd(), POLLIN, 0}, {probes.wake_fd(), POLLIN, 0}, {input, POLLIN, 0}}};
        ppoll(sources.data(), sources.size(), &timeout, nullptr);
        if (sources[1].revents != 0)
            probes.clear_wake_up();
    }
}

CommandResult end_command(ChildProcess& child, const std::vector<std::string>& arguments,
                          bool interrupted) {
    CommandResult result{arguments, {}, {}, interrupted || !child.status()};
    const int status = child.end();
    if (WIFEXITED(status))
        result.exit_status = WEXITSTATUS(status);
    else
        result.signal = WTERMSIG(status);
    return result;
}

} // namespace

RunResult trace_kernel(const SourceOptions& options, const Consumer& consumer) {
    const std::optional<Limit> limit = requested_limit(options);
    const std::string program =
        options.program.empty() ? "" : find_program(options.program.front());
    CpuMount mount = find_host_mount(options.host_root);
    // A wrong path is reported first, even on a node that cannot be traced.
    const std::optional<GroupId> top = mount_top_id(mount);
    if (!top)
        named_cgroups(options.select, mount);

    Signals signals;
    Probes probes(options.probes);
    if (const auto path = top ? path_in_kernel(probes, *top) : std::nullopt)
        set_mount_top(mount, *path);
    Selection selection = selection_on_node(options.select, mount);
    std::vector<Cgroup> cgroups = named_cgroups(options.select, mount);
    std::optional<TemporaryGroup> group;
    if (limit) {
        cgroups = {group.emplace(mount, *limit).cgroup()};
        selection = {{{group->cgroup().path}}, false};
    }
    SchedExtWatch sched_ext;
    Host host = describe_host(probes, mount.version, options.host_root);
    host.switches = options.probes.switches;
    host.requests = options.probes.requests ? RequestSource::sockets : RequestSource::none;
    NameResolver resolver(options.host_root, host.name);
    CgroupScanner scanner(selection, cgroups, mount, resolver);
    std::vector<std::string> unmatched;
    cgroups = scanner.scan(&unmatched);

    EventFanOut fan_out(consumer.sinks);
    EventFilter filter(std::move(selection), fan_out.simplest());
    const auto is_selected = [&](GroupId id) { return filter.is_selected(id); };
    NameEnricher enricher(resolver, mount, is_selected, filter);
    Capture capture(probes, host, to_follow(cgroups), enricher);
    capture.mute_unless({is_selected, [&] { return filter.late_selections(); }});
    if (consumer.controls != nullptr)
        *consumer.controls = {[&] { capture.schedule_snapshot(); },
                              [&] { return probes.run_time(); }};
    const Time start = capture.start();
    announce(options, host, cgroups, capture.without_cpu_controller());
    if (const auto warning = own_limit_warning(mount))
        warn(*warning + ".");
    for (const std::string& sentence : unmatched)
        warn(sentence + ". It will be traced if it starts.");

    std::optional<ChildProcess> child;
    if (!program.empty())
        child.emplace(ChildProcess::Launch{program, options.program, group ? group->procs_fd() : -1,
                                           consumer.uses_standard_output, signals.original_mask()});
    const Time deadline = options.duration ? start + *options.duration : Time::max();
    CaveatUpdater caveats(std::move(sched_ext), capture, host.caveats, start);
    // The cgroups that a selector matches are traced even with no limit.
    std::optional<SizingFeed> sizing;
    if (consumer.meters != nullptr)
        sizing.emplace(probes, capture, resolver, mount, *consumer.meters,
                       options.select == SelectorOptions{});
    const auto before_poll = [&](Time time) {
        if (const std::uint64_t lost = sizing ? sizing->poll(time) : 0; lost > 0)
            consumer.on_lost_runs(lost);
        // A consumer that reads keys has the whole screen, and shows the caveats itself.
        if (const auto& current = caveats.update(time); consumer.input < 0)
            warn_of_caveats(current);
    };
    const auto on_poll = [&] {
        if (scanner.is_due())
            capture.follow(to_follow(scanner.scan()));
        return consumer.on_poll();
    };
    const Time last = poll_until_end(capture, probes, signals, child, deadline, consumer.input,
                                     before_poll, on_poll);
    before_poll(last);
    const Time time = capture.finish(last);
    event::End end;
    // Ctrl-C reaches the command too. If the command dies of it, the command has not failed.
    if (child)
        end.command = end_command(*child, options.program, signals.exit_requested());
    filter.accept({time, 0, end});
    return {end.command && end.command->failed() ? ExitStatus::command_failed : ExitStatus::done,
            unmatched_texts(filter.unmatched(), filter.seen())};
}

} // namespace ts
