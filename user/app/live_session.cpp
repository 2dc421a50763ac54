#include "app/live_session.hpp"

#include "analysis/filter/event_filter.hpp"
#include "app/caveat_notices.hpp"
#include "app/selector_resolution.hpp"
#include "app/selector_suggestions.hpp"
#include "app/sizing_feed.hpp"
#include "app/stack_feed.hpp"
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

// Waits until the capture should be polled again. Urgent samples are taken meanwhile.
void wait_for_poll(Time until, Probes& probes, StackFeed* stacks, const Signals& signals,
                   int input) {
    for (;;) {
        const timespec timeout{.tv_sec = 0, .tv_nsec = std::max(until - now(), Duration()).count()};
        std::array<pollfd, 4> sources{{{signals.fd(), POLLIN, 0},
                                       {probes.wake_fd(), POLLIN, 0},
                                       {input, POLLIN, 0},
                                       {stacks != nullptr ? stacks->wake_fd() : -1, POLLIN, 0}}};
        const int ready = ppoll(sources.data(), sources.size(), &timeout, nullptr);
        if (sources[1].revents != 0)
            probes.clear_wake_up();
        if (stacks == nullptr || ready != 1 || sources[3].revents == 0 || now() >= until)
            return;
        stacks->poll();
    }
}

// Polls until the trace should end, and returns that time.
Time poll_until_end(Capture& capture, Probes& probes, StackFeed* stacks, Signals& signals,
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
        wait_for_poll(std::min(deadline, now() + capture.time_to_next_poll()), probes, stacks,
                      signals, input);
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
    StackFeed::GroupsOf selected_groups_of;
    std::unique_ptr<StackFeed> stacks;
    if (StackSampler* sampler = probes.stack_sampler()) {
        host.sample_interval = sampler->interval();
        stacks = std::make_unique<StackFeed>(*sampler, mount.root, std::ref(selected_groups_of),
                                             fan_out.simplest());
    }
    EventFilter filter(std::move(selection), stacks ? stacks->merger() : fan_out.simplest());
    const auto is_selected = [&](GroupId id) { return filter.is_selected(id); };
    NameEnricher enricher(resolver, mount, is_selected, filter);
    Capture capture(probes, host, to_follow(cgroups), enricher);
    capture.mute_unless({is_selected, [&] { return filter.late_selections(); }});
    selected_groups_of = [&](GroupId member) -> std::optional<std::vector<GroupId>> {
        std::vector<GroupId> groups = capture.groups_containing(member);
        if (groups.empty() ||
            !std::ranges::all_of(groups, [&](GroupId id) { return filter.has_decided_on(id); }))
            return std::nullopt;
        std::erase_if(groups, std::not_fn(is_selected));
        return groups;
    };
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
    if (stacks) {
        stacks->warn_of_missing_rights();
        raise_open_file_limit();
    }
    const Time deadline = options.duration ? start + *options.duration : Time::max();
    CaveatUpdater caveats(std::move(sched_ext), capture, host.caveats, start);
    // The cgroups that a selector matches are traced even with no limit.
    std::optional<SizingFeed> sizing;
    if (consumer.meters != nullptr)
        sizing.emplace(probes, capture, resolver, mount, *consumer.meters,
                       options.select == SelectorOptions{});
    const auto before_poll = [&](Time time) {
        if (stacks)
            stacks->poll();
        // The meters learn of a new container from the events, and miss its runs until then.
        if (stacks && sizing && stacks->merger().is_holding_events())
            consumer.meters->distrust_until(time);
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
    const Time last = poll_until_end(capture, probes, stacks.get(), signals, child, deadline,
                                     consumer.input, before_poll, on_poll);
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
