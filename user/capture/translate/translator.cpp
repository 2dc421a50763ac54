#include "capture/translate/translator.hpp"

#include <utility>

namespace ts {
namespace {

Limit limit_in(const ts_bandwidth_record& record) {
    return {record.quota == TS_RUNTIME_INF ? std::nullopt
                                           : std::optional(to_duration(record.quota)),
            to_duration(record.period), to_duration(record.burst)};
}

GroupState state_of(const CgroupNode& node) {
    const TracedGroup& group = *node.group;
    const auto runnable = group.last_emitted_runnable.value_or(event::Runnable{});
    GroupState state{
        node.id,          group.identity,   group.limit, group.pool, group.timer_active,
        runnable.threads, runnable.running, {}};
    for (Cpu cpu = 0; cpu < node.queues.size(); ++cpu) {
        const RunQueue& queue = node.queues[cpu];
        if (queue.last_emitted_throttled || queue.runtime.balance().count() != 0)
            state.queues.push_back({cpu, queue.runtime.balance(), queue.last_emitted_throttled,
                                    queue.last_emitted_waiting});
    }
    return state;
}

} // namespace

Translator::Translator(KernelModel model, bool sees_every_slice, EventSink& sink)
    : throttles_tasks_(model != KernelModel::classic),
      state_while_running_(sees_every_slice ? RuntimeBalance::State::running
                                            : RuntimeBalance::State::running_unhooked),
      sink_(sink), runnable_tracker_(model, sink), accounting_(tree_, threads_, sink),
      requests_(tree_, sink) {}

void Translator::advance_to(Time time) {
    runnable_tracker_.emit_changes(time_);
    requests_.advance(time_, std::max(time_, time));
    time_ = std::max(time_, time);
}

void Translator::apply(RecordBytes record) {
    const auto header = decode<ts_header>(record);
    if (time_of(header) != last_record_time_)
        advance_to(time_of(header));
    last_record_time_ = time_of(header);

    // The node can be null: a group's records can arrive before its first state dump, and after its
    // removal.
    CgroupNode* node = tree_.find(header.cgroup_id);
    if (time_of(header) < time_)
        on_late_record(node, header);
    switch (header.kind) {
    case TS_NAME:
        return on_name(decode<ts_name_record>(record));
    case TS_PERIOD:
    case TS_LIMIT:
    case TS_BANDWIDTH_STATE:
        return on_bandwidth(node, decode<ts_bandwidth_record>(record));
    case TS_TASK_THROTTLE:
        return runnable_tracker_.throttle_task(node, header.cpu,
                                               decode<ts_thread_record>(record).tid);
    case TS_MOVE:
        return runnable_tracker_.move_task(node, decode<ts_thread_record>(record), time_);
    case TS_OFFLINE:
        for (auto& [id, any] : tree_.nodes())
            any.queue(header.cpu).runtime.reset();
        return;
    case TS_RUNNABLE_SCAN:
        if (node != nullptr)
            on_runnable_scan(*node, record);
        return;
    case TS_TOO_MANY_TASKS:
        if (node != nullptr && node->group)
            on_missed_probe(*node);
        return;
    case TS_SWITCH:
        if (node != nullptr)
            on_switch(*node, decode<ts_task_record>(record));
        return;
    case TS_USAGE:
        mark_seen(node);
        return accounting_.apply(decode<ts_usage_record>(record), time_);
    case TS_REMOVED:
        if (node != nullptr) {
            remove_group(*node);
            tree_.erase(*node);
        }
        return;
    default:
        if (node != nullptr && node->group)
            on_queue(*node, decode<ts_queue_record>(record));
    }
}

void Translator::on_name(const ts_name_record& record) {
    if (!tree_.set_name(record, time_))
        return;
    for (auto& [id, node] : tree_.nodes()) {
        const auto identity = node.group ? identity_of(node) : std::nullopt;
        if (identity && std::exchange(node.group->identity, *identity) != *identity)
            emit(node, event::Renamed{std::make_shared<Identity>(*identity)});
    }
}

void Translator::on_runnable_scan(CgroupNode& node, RecordBytes record) {
    runnable_tracker_.apply_scan(node, record);
    const auto scan = decode<ts_scan_record>(record);
    if (!has_flag(scan.header, TS_WITH_USAGE))
        return;
    node.debt = to_duration(scan.debt);
    // If a CPU is read for the first time, it is unknown when its usage happened.
    Duration undated{};
    for_each_scanned_queue(record, [&](const ts_scanned_queue& found) {
        const Duration usage = to_duration(found.usage);
        const auto before = std::exchange(node.queues[found.cpu].usage, usage);
        (before ? node.usage : undated) += usage - before.value_or(Duration());
    });
    if (has_flag(scan.header, TS_WITH_GRANTS))
        emit_counted_grants(node, scan);
    if (!node.group)
        return;
    if (undated > Duration())
        emit(node, event::Loss{{.events = 1}});
    if (node.usage <= node.group->last_emitted_usage) {
        // A group with no limit has no periods, so these events are what divides its time.
        if (!node.group->limit.quota)
            emit(node, event::CpuTime{});
        return;
    }
    emit(node,
         event::CpuTime{node.usage - std::exchange(node.group->last_emitted_usage, node.usage)});
}

void Translator::emit_counted_grants(CgroupNode& node, const ts_scan_record& scan) {
    const bool is_same_group = std::exchange(node.grants_serial, scan.serial) == scan.serial;
    if (!node.grant_counts || !node.group || !is_same_group) {
        node.grant_counts = scan.grants;
        return;
    }
    const auto catch_up = [&](GrantKind kind, std::uint32_t& emitted, std::uint32_t count) {
        // Two scans can overlap, so a count can seem to go back.
        for (; static_cast<std::int32_t>(count - emitted) > 0; ++emitted)
            emit(node, event::Granted{.kind = kind});
    };
    catch_up(GrantKind::slice, node.grant_counts->slices, scan.grants.slices);
    catch_up(GrantKind::returned, node.grant_counts->returns, scan.grants.returns);
}

void Translator::on_bandwidth(CgroupNode* node, const ts_bandwidth_record& record) {
    const ts_header& header = record.header;
    const bool limited = record.quota != TS_RUNTIME_INF;
    if (header.kind == TS_PERIOD && (node == nullptr || !node->group)) {
        if (limited)
            needs_dump_[header.cgroup_id] = {record.address, header.cgroup_id, 1, 0};
        return;
    }
    if (node == nullptr)
        return;
    // Disabling the cpu controller and enabling it again gives the same cgroup a new task group.
    if (node->group && node->group->address != record.address) {
        if (header.kind == TS_PERIOD)
            return;
        remove_group(*node);
    }
    if (!node->group && (limited || header.kind == TS_BANDWIDTH_STATE))
        add_group(*node, record);
    if (!node->group)
        return;

    accounting_.flush(*node, time_);
    TracedGroup& group = *node->group;
    const std::uint32_t periods = record.after.nr_periods - record.before.nr_periods;
    if (periods > 0) {
        const std::uint32_t throttled = record.after.nr_throttled - record.before.nr_throttled;
        if (!group.counter_check.add_firing(record.before, record.after))
            on_missed_probe(*node);
        group.pool = to_duration(record.pool);
        group.timer_active = has_flag(header, TS_TIMER_ACTIVE);
        runnable_tracker_.repeat_last_scan(*node);
        emit(*node,
             event::TimerFired{periods, throttled, node->debt, group.pool, group.timer_active});
    }
    if (header.kind == TS_LIMIT ? limited || group.limit.quota : limit_in(record) != group.limit)
        set_limit(*node, record);

    // The timer's own unthrottles are sorted after its record, so the counters must not include
    // them.
    ts_counters counters = record.after;
    counters.throttled_time = record.before.throttled_time;
    group.throttled_total = group.throttled_total.value_or(counters.throttled_time);
    if (!group.counter_check.matches(counters))
        on_missed_probe(*node);
}

void Translator::add_group(CgroupNode& node, const ts_bandwidth_record& record) {
    const auto identity = identity_of(node);
    if (!identity) {
        needs_dump_[node.id] = {record.address, node.id, 1, 0};
        return;
    }
    needs_dump_.erase(node.id);
    node.watched_since = std::min(node.watched_since, time_);
    TracedGroup& group = node.group.emplace();
    group.address = record.address;
    group.identity = *identity;
    group.limit = limit_in(record);
    group.last_emitted_usage = node.usage;
    if (record.header.kind == TS_LIMIT) {
        group.limit.quota.reset(); // The write itself is emitted next.
    } else {
        group.pool = to_duration(record.pool);
        group.timer_active = has_flag(record.header, TS_TIMER_ACTIVE);
    }
    emit(node, event::Appeared{std::make_shared<GroupState>(state_of(node))});
}

void Translator::set_limit(CgroupNode& node, const ts_bandwidth_record& record) {
    TracedGroup& group = *node.group;
    group.limit = limit_in(record);
    group.pool = to_duration(record.pool);
    group.timer_active = has_flag(record.header, TS_TIMER_ACTIVE);
    for (RunQueue& queue : node.queues)
        queue.runtime.reset();
    emit(node, event::LimitSet{group.limit, group.pool});
}

void Translator::on_queue(CgroupNode& node, const ts_queue_record& record) {
    const ts_header& header = record.header;
    const Cpu cpu = header.cpu;
    const Duration balance(record.runtime_remaining);
    const Duration charged = to_duration(record.charged);
    RunQueue& queue = node.queue(cpu);

    switch (header.kind) {
    case TS_RUNTIME:
        return update_runtime(node, cpu, balance, charged, has_flag(header, TS_AFTER_DISTRIBUTION));
    case TS_SLICE:
        update_runtime(node, cpu, balance - to_duration(record.amount), charged);
        queue.runtime.set(balance, charged);
        return emit_grant(node, cpu, GrantKind::slice, to_duration(record.amount));
    case TS_LATE_CHARGE:
        return on_late_charge(node, record);
    case TS_UNTHROTTLE:
        if (has_flag(header, TS_FROM_FALLBACK) && !queue.throttled)
            return;
        on_unthrottle(node, record);
        break;
    case TS_THROTTLE:
        if (queue.throttled && queue.state_from_hook)
            on_missed_probe(node);
        update_runtime(node, cpu, balance, charged);
        queue.state_from_hook = true;
        node.last_throttle = time_;
        runnable_tracker_.throttle(node, cpu, time_);
        break;
    case TS_QUEUE_STATE:
        if (queue.state_from_hook)
            return;
        queue.runtime.set(balance, charged);
        if (has_flag(header, TS_THROTTLED))
            runnable_tracker_.throttle(node, cpu, time_);
        break;
    case TS_RUNNABLE:
        if (queue.throttled && !has_flag(header, TS_THROTTLED))
            on_missed_probe(node);
        break;
    default:
        return;
    }
    // An unthrottle enqueues threads one by one, and a scan that runs meanwhile finds too few. So
    // the count gets the time at which the call returned.
    runnable_tracker_.set_count(node, cpu, static_cast<std::uint32_t>(record.runnable),
                                has_flag(header, TS_RUNNING),
                                std::max(time_, Time(to_duration(record.exit_time))));
}

// The record's amount is the part that the group's sched_entity has missed so far. The group itself
// gets the whole charge, because what its sched_entity gains while it is dequeued is left out.
void Translator::on_late_charge(CgroupNode& node, const ts_queue_record& record) {
    const Duration missed = to_duration(record.amount);
    const auto whole =
        node.queue(record.header.cpu).runtime.charge_late(Duration(record.runtime_remaining));
    for (const CgroupNode* user = &node; user != nullptr; user = user->parent) {
        const Duration used = user == &node ? std::max(missed, whole.value_or(missed)) : missed;
        if (user->group && used > Duration())
            emit(*user, event::CpuTime{used});
    }
}

void Translator::on_unthrottle(CgroupNode& node, const ts_queue_record& record) {
    const Cpu cpu = record.header.cpu;
    RunQueue& queue = node.queue(cpu);
    if (!queue.throttled && queue.state_from_hook)
        on_missed_probe(node);
    update_runtime(node, cpu, Duration(record.runtime_remaining), to_duration(record.charged),
                   true);
    if (!has_flag(record.header, TS_UNTHROTTLED))
        return;

    TracedGroup& group = *node.group;
    std::uint64_t gained = record.amount;
    if (has_flag(record.header, TS_FROM_FALLBACK)) {
        const std::uint64_t before = group.throttled_total.value_or(record.amount);
        group.throttled_total = std::max<std::uint64_t>(before, record.amount);
        gained = *group.throttled_total - before;
    }
    group.counter_check.add_throttled_time(gained);
    emit(node, event::Unthrottled{cpu, to_duration(gained)});
    queue.state_from_hook = true;
    runnable_tracker_.unthrottle(node, cpu, time_);
    if (has_flag(record.header, TS_NO_OTHER_THROTTLED))
        node.counts_are_current = false;
}

void Translator::update_runtime(CgroupNode& node, Cpu cpu, Duration balance, Duration charged,
                                bool after_distribution) {
    RunQueue& queue = node.queue(cpu);
    if (node.grant_counts && !queue.throttled)
        return queue.runtime.set(balance, charged);
    const RuntimeBalance::State state = !queue.throttled    ? state_while_running_
                                        : !throttles_tasks_ ? RuntimeBalance::State::dequeued
                                        : after_distribution
                                            ? RuntimeBalance::State::after_distribution
                                            : RuntimeBalance::State::throttled;
    const RuntimeBalance::Change change = queue.runtime.observe(balance, charged, state);
    node.group->last_emitted_usage += change.unused_charge;
    if (change.kind)
        emit_grant(node, cpu, *change.kind, change.amount);
}

void Translator::emit_grant(CgroupNode& node, Cpu cpu, GrantKind kind, Duration amount) {
    TracedGroup& group = *node.group;
    // Just after a limit is removed, a queue can still ask for runtime. What it gets comes from no
    // pool.
    if (amount.count() <= 0 || !group.limit.quota)
        return;
    group.pool =
        std::max(Duration(), group.pool + (kind == GrantKind::returned ? amount : -amount));
    group.timer_active = group.timer_active || kind == GrantKind::slice;
    emit(node, event::Granted{cpu, kind, amount, node.queue(cpu).runtime.balance()});
}

void Translator::remove_group(CgroupNode& node) {
    runnable_tracker_.clear(node, time_);
    needs_dump_.erase(node.id);
    requests_.flush(time_, &node);
    if (node.group) {
        accounting_.flush(node, time_);
        emit(node, event::Removed{});
    }
    node.group.reset();
}

void Translator::reset_after_loss(CgroupNode& node) {
    runnable_tracker_.clear(node, time_);
    for (RunQueue& queue : node.queues)
        queue.runtime.reset();
    node.group->counter_check = {};
    node.group->last_emitted_runnable.reset();
}

void Translator::on_missed_probe(CgroupNode& node) {
    emit(node, event::Loss{{.probe_misses = 1}, true});
    reset_after_loss(node);
    needs_dump_[node.id] = {node.group->address, node.id, 1, 0};
}

// The record is still applied, so that the totals stay right. But events cannot go back in time, so
// the true time of its event is lost. That does not matter for a name or for a thread's totals.
void Translator::on_late_record(const CgroupNode* node, const ts_header& header) {
    while (node != nullptr && !node->group)
        node = node->parent;
    if (node != nullptr && header.kind != TS_NAME && header.kind != TS_USAGE)
        emit(*node, event::Loss{{.events = 1}});
}

void Translator::on_dropped_records(std::uint64_t records) {
    sink_.accept({time_, 0, event::Loss{{.events = records}, true}});
    accounting_.distrust_earlier_waits(time_);
    for (auto& [id, node] : tree_.nodes()) {
        if (node.group)
            reset_after_loss(node);
    }
}

void Translator::prune(const Addresses& existing, Time began) {
    std::vector<CgroupNode*> missing;
    for (auto& [id, node] : tree_.nodes()) {
        if (node.named_at >= began)
            continue;
        const auto found = existing.find(id);
        if (found == existing.end() || (node.group && node.group->address != found->second))
            missing.push_back(&node);
    }
    // A child is created after its parent, so it has the higher id and is removed first.
    std::ranges::sort(missing, std::greater(), &CgroupNode::id);
    for (CgroupNode* node : missing) {
        remove_group(*node);
        tree_.erase(*node);
    }
}

bool Translator::has_group(GroupId id) {
    const CgroupNode* node = tree_.find(id);
    return node != nullptr && node->group;
}

std::vector<GroupState> Translator::group_states() {
    std::vector<GroupState> group_states;
    for (const auto& [id, node] : tree_.nodes()) {
        if (node.group)
            group_states.push_back(state_of(node));
    }
    std::ranges::sort(group_states, {}, &GroupState::id);
    return group_states;
}

std::vector<ts_cgroup> Translator::unlimited_groups() {
    std::vector<ts_cgroup> groups;
    for (const auto& [id, node] : tree_.nodes()) {
        if (node.group && !node.group->limit.quota)
            groups.push_back({node.group->address, id, 0, 0});
    }
    return groups;
}

std::vector<ts_cgroup> Translator::take_groups_to_dump() {
    std::vector<ts_cgroup> groups;
    for (const auto& [id, cgroup] : needs_dump_)
        groups.push_back(cgroup);
    needs_dump_.clear();
    return groups;
}

} // namespace ts
