#include "capture/translate/translator.hpp"

#include <utility>

namespace ts {
namespace {

Limit limit_in(const ts_bandwidth_record& record) {
    return {record.quota == TS_NO_QUOTA ? std::nullopt : std::optional(to_duration(record.quota)),
            to_duration(record.period), to_duration(record.burst)};
}

GroupState state_of(const Node& node) {
    const Group& group = *node.group;
    const auto runnable = group.told_runnable.value_or(event::Runnable{});
    GroupState state{
        node.id,          group.identity,   group.limit, group.pool, group.timer_active,
        runnable.threads, runnable.running, {}};
    for (Cpu cpu = 0; cpu < node.queues.size(); ++cpu) {
        const Queue& queue = node.queues[cpu];
        if (queue.told_throttled || queue.ledger.balance().count() != 0)
            state.queues.push_back(
                {cpu, queue.ledger.balance(), queue.told_throttled, queue.told_waiting});
    }
    return state;
}

} // namespace

Translator::Translator(KernelModel model, bool sees_every_slice, EventSink& sink)
    : parks_threads_(model != KernelModel::classic),
      while_running_(sees_every_slice ? Ledger::Since::running : Ledger::Since::running_unhooked),
      sink_(sink), occupancy_(model, sink), accounts_(tree_, threads_, sink) {}

void Translator::advance_to(Time time) {
    occupancy_.tell_changes(time_);
    time_ = std::max(time_, time);
}

void Translator::apply(RecordBytes record) {
    const auto header = decode<ts_header>(record);
    if (time_of(header) != moment_)
        advance_to(time_of(header));
    moment_ = time_of(header);

    // Records about a group come before its description at the start, and after its removal.
    Node* node = tree_.find(header.group);
    switch (header.kind) {
    case TS_NAME:
        return on_name(decode<ts_name_record>(record));
    case TS_PERIOD:
    case TS_LIMIT:
    case TS_READING:
        return on_bandwidth(node, decode<ts_bandwidth_record>(record));
    case TS_PARK:
        return occupancy_.park(node, header.cpu, decode<ts_thread_record>(record).tid);
    case TS_MOVE:
        return occupancy_.arrive(node, decode<ts_thread_record>(record), time_);
    case TS_OFFLINE:
        for (auto& [id, any] : tree_.nodes())
            any.queue(header.cpu).ledger.forget();
        return;
    case TS_CENSUS:
        std::memcpy(&census_, record.data(), std::min(record.size(), sizeof(census_)));
        if (node != nullptr)
            on_census(*node, census_);
        return;
    case TS_SWITCH:
        if (node != nullptr)
            on_switch(*node, decode<ts_task_record>(record));
        return;
    case TS_USAGE:
        hear_of(node);
        return accounts_.apply(decode<ts_usage_record>(record), time_);
    case TS_REMOVED:
        if (node != nullptr) {
            dismiss(*node);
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
            tell(node, event::Renamed{std::make_shared<Identity>(*identity)});
    }
}

void Translator::on_census(Node& node, const ts_census_record& record) {
    occupancy_.apply_census(node, record);
    if (!has_flag(record.header, TS_WITH_USAGE))
        return;
    node.usage = to_duration(record.usage);
    node.debt = to_duration(record.debt);
    // A CPU that comes into reach brings its whole past with it.
    const bool same_cpus = std::exchange(node.cpus_reached, record.reached) == record.reached;
    if (!node.group)
        return;
    if (node.usage <= node.group->told_usage) {
        // With no periods, these readings are what marks off a cgroup's time.
        if (!node.group->limit.quota)
            tell(node, event::CpuTime{});
        return;
    }
    const Duration used = node.usage - std::exchange(node.group->told_usage, node.usage);
    if (same_cpus)
        tell(node, event::CpuTime{used});
}

void Translator::on_bandwidth(Node* node, const ts_bandwidth_record& record) {
    const ts_header& header = record.header;
    const bool limited = record.quota != TS_NO_QUOTA;
    if (header.kind == TS_PERIOD && (node == nullptr || !node->group)) {
        if (limited)
            doubtful_[header.group] = {record.address, header.group, 1};
        return;
    }
    if (node == nullptr)
        return;
    // Switching the controller off and on again gives the same cgroup a new task group.
    if (node->group && node->group->address != record.address) {
        if (header.kind == TS_PERIOD)
            return;
        dismiss(*node);
    }
    if (!node->group && (limited || header.kind == TS_READING))
        introduce(*node, record);
    if (!node->group)
        return;

    accounts_.flush(*node, time_);
    Group& group = *node->group;
    const std::uint32_t periods = record.after.periods - record.before.periods;
    if (periods > 0) {
        const std::uint32_t throttled =
            record.after.throttled_periods - record.before.throttled_periods;
        group.reconciler.add_periods(periods, throttled);
        group.pool = to_duration(record.pool);
        group.timer_active = has_flag(header, TS_TIMER_ACTIVE);
        occupancy_.repeat_sample(*node);
        tell(*node,
             event::TimerFired{periods, throttled, node->debt, group.pool, group.timer_active});
    }
    if (header.kind == TS_LIMIT ? limited || group.limit.quota : limit_in(record) != group.limit)
        set_limit(*node, record);

    // The timer's own unthrottles come after its record, so they must not be in the reading.
    ts_counters counters = record.after;
    counters.throttled_time = record.before.throttled_time;
    group.throttled_total = group.throttled_total.value_or(counters.throttled_time);
    if (!group.reconciler.agrees_with(counters))
        miss(*node);
}

void Translator::introduce(Node& node, const ts_bandwidth_record& record) {
    const auto identity = identity_of(node);
    if (!identity) {
        doubtful_[node.id] = {record.address, node.id, 1};
        return;
    }
    doubtful_.erase(node.id);
    node.watched_since = std::min(node.watched_since, time_);
    Group& group = node.group.emplace();
    group.address = record.address;
    group.identity = *identity;
    group.limit = limit_in(record);
    group.told_usage = node.usage;
    if (record.header.kind == TS_LIMIT) {
        group.limit.quota.reset(); // the write itself is told next
    } else {
        group.pool = to_duration(record.pool);
        group.timer_active = has_flag(record.header, TS_TIMER_ACTIVE);
    }
    tell(node, event::Appeared{std::make_shared<GroupState>(state_of(node))});
}

void Translator::set_limit(Node& node, const ts_bandwidth_record& record) {
    Group& group = *node.group;
    group.limit = limit_in(record);
    group.pool = to_duration(record.pool);
    group.timer_active = has_flag(record.header, TS_TIMER_ACTIVE);
    for (Queue& queue : node.queues)
        queue.ledger.forget();
    tell(node, event::LimitSet{group.limit, group.pool});
}

void Translator::on_queue(Node& node, const ts_queue_record& record) {
    const ts_header& header = record.header;
    const Cpu cpu = header.cpu;
    const Duration balance(record.balance);
    const Duration charged = to_duration(record.charged);
    Queue& queue = node.queue(cpu);

    switch (header.kind) {
    case TS_BALANCE:
        return observe(node, cpu, balance, charged, has_flag(header, TS_OFFERED));
    case TS_SLICE:
        observe(node, cpu, balance - to_duration(record.amount), charged);
        queue.ledger.set(balance, charged);
        return grant(node, cpu, GrantKind::slice, to_duration(record.amount));
    case TS_LATE_CHARGE:
        queue.ledger.set(balance, charged);
        for (const Node* user = &node; user != nullptr; user = user->parent) {
            if (user->group && to_duration(record.amount).count() > 0)
                tell(*user, event::CpuTime{to_duration(record.amount)});
        }
        return;
    case TS_UNTHROTTLE:
        if (has_flag(header, TS_INDIRECT) && !queue.throttled)
            return;
        on_unthrottle(node, record);
        break;
    case TS_THROTTLE:
        if (queue.throttled && queue.witnessed)
            miss(node);
        observe(node, cpu, balance, charged);
        queue.witnessed = true;
        occupancy_.throttle(node, cpu, time_);
        break;
    case TS_SURVEYED:
        if (queue.witnessed)
            return;
        queue.ledger.set(balance, charged);
        if (has_flag(header, TS_THROTTLED))
            occupancy_.throttle(node, cpu, time_);
        break;
    case TS_OCCUPANCY:
        if (queue.throttled && !has_flag(header, TS_THROTTLED))
            miss(node);
        break;
    default:
        return;
    }
    // An unthrottle puts threads back one by one, and a census that looks on meanwhile finds too
    // few.
    occupancy_.set_count(node, cpu, static_cast<std::uint32_t>(record.runnable),
                         has_flag(header, TS_RUNNING),
                         std::max(time_, Time(to_duration(record.ended))));
}

void Translator::on_unthrottle(Node& node, const ts_queue_record& record) {
    const Cpu cpu = record.header.cpu;
    Queue& queue = node.queue(cpu);
    if (!queue.throttled && queue.witnessed)
        miss(node);
    observe(node, cpu, Duration(record.balance), to_duration(record.charged), true);
    if (!has_flag(record.header, TS_RELEASED))
        return;

    Group& group = *node.group;
    std::uint64_t gained = record.amount;
    if (has_flag(record.header, TS_INDIRECT)) {
        const std::uint64_t before = group.throttled_total.value_or(record.amount);
        group.throttled_total = std::max<std::uint64_t>(before, record.amount);
        gained = *group.throttled_total - before;
    }
    group.reconciler.add_throttled_time(gained);
    tell(node, event::Unthrottled{cpu, to_duration(gained)});
    queue.witnessed = true;
    occupancy_.release(node, cpu, time_);
    if (has_flag(record.header, TS_ALONE))
        node.counts_live = false;
}

void Translator::observe(Node& node, Cpu cpu, Duration balance, Duration charged, bool offered) {
    Queue& queue = node.queue(cpu);
    const Ledger::Since since = !queue.throttled  ? while_running_
                                : !parks_threads_ ? Ledger::Since::dequeued
                                : offered         ? Ledger::Since::offered
                                                  : Ledger::Since::throttled;
    const auto movement = queue.ledger.observe(balance, charged, since);
    if (movement && movement->kind)
        grant(node, cpu, *movement->kind, movement->amount);
    else if (movement)
        node.group->told_usage += movement->amount;
}

void Translator::grant(Node& node, Cpu cpu, GrantKind kind, Duration amount) {
    Group& group = *node.group;
    // Just after a limit is lifted, a queue can still ask, and is given what no pool holds.
    if (amount.count() <= 0 || !group.limit.quota)
        return;
    group.pool =
        std::max(Duration(), group.pool + (kind == GrantKind::returned ? amount : -amount));
    group.timer_active = group.timer_active || kind == GrantKind::slice;
    tell(node, event::Granted{cpu, kind, amount, node.queue(cpu).ledger.balance()});
}

void Translator::dismiss(Node& node) {
    occupancy_.clear(node, time_);
    doubtful_.erase(node.id);
    if (node.group) {
        accounts_.flush(node, time_);
        tell(node, event::Removed{});
    }
    node.group.reset();
}

void Translator::interrupt(Node& node) {
    occupancy_.clear(node, time_);
    for (Queue& queue : node.queues)
        queue.ledger.forget();
    node.group->reconciler = {};
    node.group->told_runnable.reset();
}

void Translator::miss(Node& node) {
    tell(node, event::Loss{{.probe_misses = 1}, true});
    interrupt(node);
    doubtful_[node.id] = {node.group->address, node.id, 1};
}

void Translator::lose(std::uint64_t records) {
    sink_.accept({time_, 0, event::Loss{{.events = records}, true}});
    accounts_.doubt_waits(time_);
    for (auto& [id, node] : tree_.nodes()) {
        if (node.group)
            interrupt(node);
    }
}

void Translator::prune(const Addresses& living, Time began) {
    std::vector<Node*> gone;
    for (auto& [id, node] : tree_.nodes()) {
        if (node.named_at >= began)
            continue;
        const auto found = living.find(id);
        if (found == living.end() || (node.group && node.group->address != found->second))
            gone.push_back(&node);
    }
    // A child is made after its parent, so it has the higher id and goes first.
    std::ranges::sort(gone, std::greater(), &Node::id);
    for (Node* node : gone) {
        dismiss(*node);
        tree_.erase(*node);
    }
}

bool Translator::knows(GroupId id) {
    const Node* node = tree_.find(id);
    return node != nullptr && node->group;
}

std::vector<GroupState> Translator::states() {
    std::vector<GroupState> states;
    for (const auto& [id, node] : tree_.nodes()) {
        if (node.group)
            states.push_back(state_of(node));
    }
    std::ranges::sort(states, {}, &GroupState::id);
    return states;
}

std::vector<ts_cgroup> Translator::unlimited_groups() {
    std::vector<ts_cgroup> groups;
    for (const auto& [id, node] : tree_.nodes()) {
        if (node.group && !node.group->limit.quota)
            groups.push_back({node.group->address, id, 0});
    }
    return groups;
}

std::vector<ts_cgroup> Translator::take_doubtful() {
    std::vector<ts_cgroup> groups;
    for (const auto& [id, cgroup] : doubtful_)
        groups.push_back(cgroup);
    doubtful_.clear();
    return groups;
}

} // namespace ts
