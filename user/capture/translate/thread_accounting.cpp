#include "capture/translate/thread_accounting.hpp"

#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_neighbours = 32; // This limit applies to each period.

// Appends the parts of `wait` in which this node's own queue was throttled, and returns their total
// length.
Duration add_overlaps(const CgroupNode& node, Cpu cpu, TimeSpan wait,
                      std::vector<TimeSpan>& overlaps) {
    Duration sum{};
    if (cpu >= node.queues.size())
        return sum;
    const std::vector<TimeSpan>& throttles = node.queues[cpu].throttles;
    for (auto throttle = throttles.rbegin();
         throttle != throttles.rend() && throttle->end > wait.start; ++throttle) {
        const TimeSpan part{std::max(throttle->start, wait.start),
                            std::min(throttle->end, wait.end)};
        if (part.end > part.start) {
            overlaps.push_back(part);
            sum += part.end - part.start;
        }
    }
    return sum;
}

Duration length_of_union(std::vector<TimeSpan>& spans) {
    if (spans.size() > 1)
        std::ranges::sort(spans, {}, &TimeSpan::start);
    Duration sum{};
    Time covered;
    for (const TimeSpan& span : spans) {
        sum += std::max(Duration(), span.end - std::max(span.start, covered));
        covered = std::max(covered, span.end);
    }
    return sum;
}

// If the kernel has counted a thread's sleep as wait time, its wake-up time is unknown. If such a
// thread gets a CPU just after an unthrottle, it is assumed to have waited for that throttle only.
Time start_of_recent_throttle(const CgroupNode& member, Cpu cpu, Time time) {
    Time start = time;
    for (const CgroupNode* node = &member; node != nullptr; node = node->parent) {
        if (cpu < node->queues.size() && !node->queues[cpu].throttles.empty() &&
            node->queues[cpu].throttles.back().end > time - 20ms)
            start = std::min(start, node->queues[cpu].throttles.back().start);
    }
    return start;
}

bool is_within(const CgroupNode* node, const CgroupNode& ancestor) {
    while (node != nullptr && node != &ancestor)
        node = node->parent;
    return node != nullptr;
}

Time watched_since(const CgroupNode& member) {
    Time since = Time::max();
    for (const CgroupNode* node = &member; node != nullptr; node = node->parent)
        since = std::min(since, node->watched_since);
    return std::max(since, member.unmuted_at);
}

} // namespace

// If a thread started before its cgroup was watched, only its latest run and its latest wait are
// known to belong to the trace.
ThreadAccounting::Account& ThreadAccounting::account_for(const ts_usage_record& record, Time time) {
    const Time started(to_duration(record.task.start_time));
    const auto [found, is_new] = accounts_.try_emplace(record.task.tid);
    Account& account = found->second;
    if (!is_new && account.started == started)
        return account;
    account = {started, started,
               has_flag(record.task.header, TS_CHANGED_CGROUP) ? record.other_cgroup
                                                               : record.task.header.cgroup_id};
    if (const CgroupNode* member = tree_.find(account.member);
        member != nullptr && started < watched_since(*member)) {
        const Duration watched = time - std::min(time, watched_since(*member));
        account.seen = time - watched;
        account.ran = to_duration(record.sum_exec_runtime) -
                      std::min(to_duration(record.last_run),
                               has_flag(record.task.header, TS_FROM_DUMP) ? Duration() : watched);
        account.waited =
            to_duration(record.run_delay) - std::min(to_duration(record.last_wait), watched);
    }
    return account;
}

void ThreadAccounting::apply(const ts_usage_record& record, Time time) {
    const ts_header& header = record.task.header;
    // An account is kept for a second after its thread has left, because the kernel can report a
    // thread's exit while a scan on another CPU is still reading that thread.
    for (; !departed_.empty() && departed_.front().first < time - 1s; departed_.pop_front()) {
        if (const auto found = accounts_.find(departed_.front().second);
            found != accounts_.end() && found->second.member == 0)
            accounts_.erase(found);
    }
    const CgroupNode* current_member = tree_.find(header.cgroup_id);
    Account& account = account_for(record, time);
    const Duration ran = std::max(Duration(), to_duration(record.sum_exec_runtime) - account.ran);
    const Duration waited = std::max(Duration(), to_duration(record.run_delay) - account.waited);
    // The kernel has already ended the wait of a migrating thread, and no longer knows its length.
    const Duration last_wait =
        has_flag(header, TS_MIGRATED) ? waited : std::min(waited, to_duration(record.last_wait));
    if (CgroupNode* member = tree_.find(account.member); member != nullptr && !member->muted) {
        TimeSpan wait{time - last_wait, time};
        if (account.sched_delayed)
            wait.start = std::max(wait.start, start_of_recent_throttle(*member, header.cpu, time));
        if (wait.start < waits_known_since_ || account.seen < waits_known_since_)
            charge(*member, record, ran, {}, {time, time});
        else
            charge(*member, record, ran, account.sched_delayed ? time - wait.start : waited, wait);
    }
    account.sched_delayed =
        has_flag(header, TS_SCHED_DELAYED) || (account.sched_delayed && ran == Duration());
    account.ran += ran;
    account.waited += waited;
    account.seen = time;
    if (account.member != 0 || has_flag(header, TS_CHANGED_CGROUP))
        account.member =
            has_flag(header, TS_TASK_DEAD) || current_member == nullptr || current_member->muted
                ? 0
                : header.cgroup_id;
    if (account.member == 0)
        departed_.emplace_back(time, record.task.tid);
}

void ThreadAccounting::charge(CgroupNode& member, const ts_usage_record& record, Duration ran,
                              Duration waited, TimeSpan wait) {
    if (ran + waited == Duration())
        return;
    const Cpu cpu = record.task.header.cpu;
    overlaps_.clear();
    for (const CgroupNode* node = &member; node != nullptr && wait.end > wait.start;
         node = node->parent)
        add_overlaps(*node, cpu, wait, overlaps_);
    const Duration throttled_wait = overlaps_.empty() ? Duration() : length_of_union(overlaps_);

    // A wait is sampled each time that the total passes a step, so a shorter wait is scaled up to
    // one step.
    const Duration length = wait.end - wait.start;
    const Duration step(std::int64_t{1} << TS_WAIT_STEP_BITS);
    const Duration neighbour_wait = length >= step || length == Duration()
                                        ? length - throttled_wait
                                        : (length - throttled_wait) * step.count() / length.count();
    CgroupNode* neighbour =
        neighbour_wait > Duration() && !has_flag(record.task.header, TS_CHANGED_CGROUP)
            ? tree_.find(record.other_cgroup)
            : nullptr;

    for (CgroupNode* node = &member; node != nullptr; node = node->parent) {
        if (!node->group)
            continue;
        const Duration stalled =
            throttled_wait > Duration() ? add_overlaps(*node, cpu, wait, overlaps_) : Duration();
        TracedGroup& group = *node->group;
        // The name is emitted now, because the cgroup may be gone by the end of the period.
        if (node != &member)
            emit_name(member, wait.end);
        group.threads.add(threads_.thread_of(record.task), member.id,
                          {{ran, stalled, throttled_wait - stalled, waited - throttled_wait}});
        if (neighbour != nullptr && !is_within(neighbour, *node) &&
            (group.neighbours.size() < max_neighbours ||
             group.neighbours.contains(neighbour->id))) {
            emit_name(*neighbour, wait.end);
            group.neighbours[neighbour->id] += neighbour_wait;
        }
    }
}

void ThreadAccounting::emit_name(CgroupNode& node, Time time) {
    if (const auto identity = node.name_emitted ? std::nullopt : identity_of(node)) {
        node.name_emitted = true;
        sink_.accept(
            {time, 0,
             event::Named{std::make_shared<NamedCgroup>(NamedCgroup{node.id, *identity})}});
    }
}

void ThreadAccounting::flush(CgroupNode& node, Time time) {
    TracedGroup& group = *node.group;
    for (const auto& entry : group.threads.entries()) {
        sink_.accept({time, node.id, event::Usage{entry.thread, entry.member, entry.totals}});
    }
    for (const auto& [neighbour, queued] : group.neighbours) {
        sink_.accept({time, node.id, event::NeighbourWait{neighbour, queued}});
    }
    group.threads.clear();
    group.neighbours.clear();
}

void ThreadAccounting::forget_threads_of_muted() {
    std::erase_if(accounts_, [&](const auto& entry) {
        const CgroupNode* member = tree_.find(entry.second.member);
        return member != nullptr && member->muted;
    });
}

void ThreadAccounting::forget_threads_unseen_since(Time began) {
    std::erase_if(accounts_, [&](const auto& entry) {
        return entry.second.seen < began && entry.second.member != 0;
    });
}

} // namespace ts
