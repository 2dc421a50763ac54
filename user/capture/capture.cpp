#include "capture/capture.hpp"

#include "base/format.hpp"
#include "domain/caveats.hpp"
#include "node/host_info.hpp"

#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

// Records are held for this long so that they can be sorted. A hook takes microseconds, but a
// hypervisor can stop a CPU in the middle of one.
constexpr Duration reorder_window = 100ms;
// A slice is reported only at the next hook on its CPU. Later records are held until then, but for
// no longer than this.
constexpr Duration max_reorder_window = 1s;

constexpr Duration snapshot_interval = 10s;
constexpr Duration recovery_interval = 250ms;

bool is_usage_event(const Event& event) {
    return std::holds_alternative<event::CpuTime>(event.what) ||
           std::holds_alternative<event::Usage>(event.what) ||
           std::holds_alternative<event::NeighbourWait>(event.what) ||
           std::holds_alternative<event::Named>(event.what);
}

bool has_id(const std::vector<NamedCgroup>& cgroups, GroupId id) {
    return std::ranges::count(cgroups, id, &NamedCgroup::id) > 0;
}

} // namespace

Capture::Capture(RecordSource& source, Host host, std::vector<NamedCgroup> followed,
                 EventSink& sink)
    : source_(source), host_(std::move(host)), followed_(std::move(followed)), sink_(sink),
      translator_(source.model(), source.sees_every_slice(), *this) {}

Time Capture::start() {
    // Records that were drained before the capture may have held the only copy of a path.
    source_.reset_cgroup_filters();
    // The second read of the counters gives the counter check its baseline.
    const std::vector<ts_cgroup> groups = list_groups();
    dump_each(TS_DUMP_GROUP_STATE, groups);
    dump_threads();
    dump_each(TS_DUMP_COUNTERS, groups);
    skipped_runs_ = source_.skipped_runs();
    unix_offset_ = source_.unix_offset();

    start_ = last_state_dump_ = source_.now();
    schedule(start_, [this] {
        phase_ = Phase::during;
        send_snapshot();
        if (early_losses_ != Losses{})
            accept({translator_.time(), 0, event::Loss{early_losses_}});
    });
    return start_;
}

void Capture::poll() {
    const Time polled = source_.now();
    const Time until = std::clamp(source_.oldest_pending_slice().value_or(polled) - 1ns,
                                  polled - max_reorder_window, polled - reorder_window);
    drain();
    release(until);
    // Two reads of the clocks never give exactly the same offset, so only a real step is passed on.
    if (const Duration offset = source_.unix_offset();
        std::chrono::abs(offset - unix_offset_) > 1ms)
        schedule(polled, [this, offset] { unix_offset_ = offset; });
    accept({translator_.time(), 0, event::Clock{unix_offset_}});
    dump_state_if_due();
    mute_unwanted();
}

// The first events are not held for a whole interval on top of the time for sorting.
Duration Capture::time_to_next_poll() const {
    return translator_.time() < start_ + poll_interval ? 10ms : poll_interval;
}

void Capture::follow(std::vector<NamedCgroup> followed) {
    std::vector<NamedCgroup> added = followed;
    std::erase_if(added, [&](const NamedCgroup& one) { return has_id(followed_, one.id); });
    followed_ = std::move(followed);
    if (added.empty())
        return;
    std::vector<ts_cgroup> groups = list_groups();
    std::erase_if(groups, [&](const ts_cgroup& cgroup) {
        return cgroup.limited != 0 || !has_id(added, cgroup.id);
    });
    dump_each(TS_DUMP_GROUP_STATE, groups);
    needs_thread_dump_ = true;
    if (std::ranges::any_of(
            added, [&](const NamedCgroup& one) { return has_id(without_cpu_controller_, one.id); }))
        schedule_snapshot();
}

std::vector<GroupId> Capture::find_all_cgroups() {
    std::vector<ts_cgroup> unknown;
    list_groups(&unknown);
    std::erase_if(unknown, [&](const ts_cgroup& cgroup) {
        const CgroupNode* node = cgroups().find(cgroup.id);
        return node != nullptr && node->name;
    });
    dump_each(TS_DUMP_PATH, unknown);
    std::vector<GroupId> ids(unknown.size());
    std::ranges::transform(unknown, ids.begin(), &ts_cgroup::id);
    return ids;
}

void Capture::schedule_snapshot() {
    if (!std::exchange(snapshot_scheduled_, true))
        schedule(source_.now(), [this] {
            snapshot_scheduled_ = false;
            send_snapshot();
        });
}

void Capture::set_caveats(Time since, std::vector<std::string> caveats) {
    schedule(since, [this, caveats = std::move(caveats)] {
        host_.caveats = caveats;
        send_snapshot();
    });
}

Time Capture::finish(Time end) {
    count_skipped_runs();
    schedule(end, [this] {
        translator_.requests().flush(translator_.time());
        // If an earlier snapshot is damaged in a trace, this one still has the names.
        send_snapshot();
        phase_ = Phase::after;
        end_ = translator_.time();
    });
    drain();
    release(end - reorder_window);
    std::vector<ts_cgroup> groups = list_groups();
    std::ranges::copy(translator_.unlimited_groups(), std::back_inserter(groups));
    dump_threads();
    dump_each(TS_DUMP_COUNTERS, groups);
    usage_read_at_ = source_.now();
    // This is long enough for a tick to finish every pending slice, and for hooked calls to return.
    source_.sleep_for(2 * host_.tick);
    dump_each(TS_DUMP_COUNTERS, groups);
    release(source_.now());
    return end_;
}

// The translator runs for as long as the probes are attached, but only the events between the start
// and the end are passed on. The exceptions are losses and the last usage, which are found outside
// that range.
void Capture::accept(const Event& event) {
    if (phase_ == Phase::during)
        return sink_.accept(event);
    accept_outside_range(event);
}

void Capture::accept_outside_range(const Event& event) {
    const auto* loss = std::get_if<event::Loss>(&event.what);
    if (phase_ == Phase::before) {
        if (loss != nullptr)
            early_losses_ += loss->lost;
    } else if (loss != nullptr || (is_usage_event(event) && event.time <= usage_read_at_)) {
        sink_.accept({end_, event.group, event.what});
    }
}

void Capture::drain() {
    // The counter is read first, so that every record from before these drops is drained below.
    const std::uint32_t drops = source_.drops();
    source_.drain([this](RecordBytes record) {
        const auto header = decode<ts_header>(record);
        if (header.drops != drops_)
            check_drops(header.drops);
        last_record_time_ = std::max(last_record_time_, time_of(header));
        if (header.kind >= TS_SOCKET_ARRIVAL)
            translator_.requests().apply(decode<ts_socket_record>(record));
        else
            reorder_buffer_.add(time_of(header), record);
    });
    check_drops(drops);
}

// A loss gets the time of the last record that is known to have come before it.
void Capture::check_drops(std::uint32_t total) {
    const std::uint32_t dropped = total - drops_;
    if (static_cast<std::int32_t>(dropped) <= 0)
        return;
    drops_ = total;
    needs_recovery_ = true;
    translator_.requests().reset_after_loss();
    schedule(last_record_time_, [this, dropped] { translator_.on_dropped_records(dropped); });
}

void Capture::schedule(Time time, std::function<void()> action) {
    actions_.emplace(time, std::move(action));
}

void Capture::release(Time until) {
    const auto release_records = [this](Time time) {
        reorder_buffer_.release(time, [this](RecordBytes record) { translator_.apply(record); });
        translator_.advance_to(time);
    };
    while (!actions_.empty() && actions_.begin()->first <= until) {
        const auto action = actions_.extract(actions_.begin());
        release_records(action.key());
        action.mapped()();
    }
    release_records(until);
}

// Returns the limited and the followed cgroups. It also removes the groups that no longer exist,
// and declares a loss for those that did not fit in the list.
std::vector<ts_cgroup> Capture::list_groups(std::vector<ts_cgroup>* all) {
    const Time began = source_.now();
    const CgroupList list = source_.list_cgroups();
    if (all != nullptr)
        *all = list.cgroups;
    Translator::Addresses existing;
    std::vector<ts_cgroup> groups;
    for (const ts_cgroup& cgroup : list.cgroups) {
        existing[cgroup.id] = cgroup.address;
        const bool followed = has_id(followed_, cgroup.id);
        // The translator also has the groups whose limit has been removed.
        if (cgroup.limited == 0 && (followed || translator_.has_group(cgroup.id)))
            source_.dump_state(TS_DUMP_WATCH, cgroup);
        if (cgroup.limited != 0 || followed)
            groups.push_back(cgroup);
    }
    // A group's state dump reports the throttled tasks of its descendants, so the descendants must
    // be dumped first.
    std::ranges::reverse(groups);
    without_cpu_controller_ = followed_;
    std::erase_if(without_cpu_controller_,
                  [&](const NamedCgroup& one) { return existing.contains(one.id); });

    if (!list.is_finished) {
        declare_loss({.events = 1});
    } else if (list.left_out == 0) {
        schedule(source_.now(), [this, existing = std::move(existing), began] {
            translator_.prune(existing, began);
        });
    } else if (list.left_out > left_out_) {
        declare_loss({.groups = list.left_out - std::exchange(left_out_, list.left_out)});
    }
    return groups;
}

void Capture::dump_each(ts_dump_command command, const std::vector<ts_cgroup>& cgroups) {
    for (const ts_cgroup& cgroup : cgroups) {
        source_.dump_state(command, cgroup);
        drain();
    }
}

void Capture::dump_state_if_due() {
    const Duration since = source_.now() - last_state_dump_;
    if (since >= (needs_recovery_ ? recovery_interval : snapshot_interval)) {
        std::vector<ts_cgroup> groups = list_groups();
        // A thread dump walks all threads, so after a loss it is put off until the losses have
        // stopped. A thread dump also finds the threads whose exit was missed.
        const bool after_loss = std::exchange(needs_recovery_, false);
        if (!after_loss && (needs_thread_dump_ ||
                            translator_.accounting().size() > 2 * threads_in_last_dump_ + 4096))
            dump_threads();
        needs_thread_dump_ = after_loss;
        if (after_loss)
            unmute_all();
        else
            std::erase_if(
                groups, [&](const ts_cgroup& cgroup) { return translator_.has_group(cgroup.id); });
        dump_each(TS_DUMP_GROUP_STATE, groups);
        count_skipped_runs();
        reorder_buffer_.shrink();
        last_state_dump_ = source_.now();
        schedule(last_state_dump_, [this] { send_snapshot(); });
    }
    const std::vector<ts_cgroup> stale = translator_.take_groups_to_dump();
    if (phase_ == Phase::during)
        dump_each(TS_DUMP_GROUP_STATE, stale);
    // A group with no limit has no period timer to report its usage.
    if (source_.now() - last_counter_dump_ >= poll_interval) {
        last_counter_dump_ = source_.now();
        dump_each(TS_DUMP_COUNTERS, translator_.unlimited_groups());
    }
}

void Capture::dump_threads() {
    const Time began = source_.now();
    const std::uint32_t drops = source_.drops();
    DumpProgress progress;
    do {
        const ThreadDump dump = source_.dump_some_threads(progress.resumes());
        progress.add(dump.result);
        threads_in_last_dump_ = dump.threads;
        drain();
    } while (progress.needs_run());
    if (progress.result() != TS_FINISHED)
        declare_loss({.events = 1});
    else if (source_.drops() == drops)
        schedule(source_.now(),
                 [this, began] { translator_.accounting().forget_threads_unseen_since(began); });
}

void Capture::declare_loss(Losses lost) {
    schedule(source_.now(), [this, lost] { accept({translator_.time(), 0, event::Loss{lost}}); });
}

void Capture::unmute_all() {
    source_.reset_cgroup_filters();
    translator_.unmute_all();
}

void Capture::mute_unwanted() {
    std::vector<GroupId> seen = translator_.take_seen_members();
    if (!interest_.in_group || phase_ != Phase::during)
        return;
    if (std::exchange(interest_changes_, interest_.changes()) != interest_.changes())
        unmute_all();
    std::erase_if(seen, [&](GroupId member) {
        const std::vector<GroupId> groups = translator_.groups_containing(member);
        return groups.empty() || std::ranges::any_of(groups, interest_.in_group);
    });
    for (const GroupId member : seen)
        source_.mute(member);
    translator_.mute(seen);
}

void Capture::count_skipped_runs() {
    const std::uint64_t total = source_.skipped_runs();
    if (total > skipped_runs_) {
        const Losses lost{.probe_misses = total - std::exchange(skipped_runs_, total)};
        accept({translator_.time(), 0, event::Loss{lost}});
    }
}

void Capture::send_snapshot() {
    auto contents = std::make_shared<event::Snapshot::Contents>();
    *contents = {host_, unix_offset_, translator_.group_states(), translator_.named_cgroups()};
    // The scheduler does not know these cgroups. A selector needs their names to find the limits
    // above them.
    for (const NamedCgroup& cgroup : without_cpu_controller_) {
        if (!has_id(contents->others, cgroup.id))
            contents->others.push_back(cgroup);
    }
    accept({translator_.time(), 0, event::Snapshot{std::move(contents)}});
}

std::optional<std::string> path_in_kernel(Probes& probes, GroupId id) {
    const std::vector<ts_cgroup> cgroups = probes.list_cgroups().cgroups;
    const auto found = std::ranges::find(cgroups, id, &ts_cgroup::id);
    if (found == cgroups.end())
        return std::nullopt;
    probes.drain([](RecordBytes /*earlier*/) {});
    probes.dump_state(TS_DUMP_GROUP_STATE, *found);
    CgroupTree tree;
    probes.drain([&](RecordBytes record) {
        if (decode<ts_header>(record).kind == TS_NAME)
            tree.set_name(decode<ts_name_record>(record), {});
    });
    const CgroupNode* node = tree.find(id);
    const auto identity = node != nullptr ? identity_of(*node) : std::nullopt;
    return identity ? std::optional(identity->path) : std::nullopt;
}

Host describe_host(const Probes& probes, int cgroup_version, const std::string& host_root) {
    Host host = describe_host(host_root);
    host.model = probes.model();
    host.cgroup_version = cgroup_version;
    host.measures_waits = probes.measures_waits();
    add_caveats(host.caveats, probes.plan().caveats);
    for (const Hook& hook : probes.plan().hooks)
        host.hooks.push_back(
            format("{}:{}", hook.attach == Attach::fentry ? "fentry" : "kprobe", hook.symbol));
    return host;
}

} // namespace ts
