#include "simulator/bandwidth.hpp"

#include <algorithm>

namespace ts::simulator {
namespace {

using namespace std::chrono_literals;

// These are the kernel's min_cfs_rq_runtime, cfs_bandwidth_slack_period and
// min_bandwidth_expiration.
constexpr Duration min_queue_runtime = 1ms;
constexpr Duration slack_delay = 5ms;
constexpr Duration min_time_to_refill = 2ms;

constexpr Duration usage_sample_interval = 100ms;

} // namespace

Bandwidth::Bandwidth(const Setup& setup, const GroupSetup& config, EventSink& sink)
    : setup_(setup), config_(config), sink_(sink), limit_(config.limit), queues_(setup.host.cpus) {
    // The timer goes idle only after it has fired twice, and those two refills fill the pool,
    // including the burst.
    if (limit_.quota)
        pool_ = *limit_.quota + limit_.burst;
    else
        period_end_ = setup.start + usage_sample_interval;
}

void Bandwidth::start_timer(Time now) {
    if (period_end_ == Time::max())
        period_end_ = next_aligned_time(now + 1ns, config_.refill_phase, limit_.period);
}

void Bandwidth::refill() {
    pool_ = std::min(pool_ + *limit_.quota, *limit_.quota + limit_.burst);
}

void Bandwidth::grant(Time now, Cpu cpu, GrantKind kind, Duration amount) {
    const Duration change = kind == GrantKind::returned ? -amount : amount;
    pool_ -= change;
    queues_[cpu].balance += change;
    sink_.accept({now, config_.id, event::Granted{cpu, kind, amount, queues_[cpu].balance}});
}

void Bandwidth::request_runtime(Time now, Cpu cpu, Duration target) {
    Queue& queue = queues_[cpu];
    // Without a tick, the one nanosecond that a refill leaves is used up at once.
    const Duration empty_balance = setup_.host.tick == Duration() ? 1ns : 0ns;
    if (!limit_.quota || queue.throttled || queue.balance > empty_balance)
        return;
    start_timer(now);
    if (pool_ > Duration()) {
        grant(now, cpu, GrantKind::slice, std::min(pool_, target - queue.balance));
        idle_ = false;
        sample_due_ = true;
    }
    if (queue.balance > empty_balance)
        return;
    queue.throttled = true;
    throttled_.push_back(cpu);
}

void Bandwidth::charge(Time now, Cpu cpu, Duration used) {
    if (!limit_.quota)
        return;
    queues_[cpu].balance -= used;
    request_runtime(now, cpu, setup_.host.slice);
}

void Bandwidth::enqueue(Time now, Cpu cpu) {
    const bool takes_minimum =
        setup_.host.model == KernelModel::unified && setup_.host.tick > Duration();
    request_runtime(now, cpu, takes_minimum ? 1ns : setup_.host.slice);
}

void Bandwidth::dequeue(Time now, Cpu cpu) {
    if (!limit_.quota || queues_[cpu].balance <= min_queue_runtime)
        return;
    grant(now, cpu, GrantKind::returned, queues_[cpu].balance - min_queue_runtime);
    if (pool_ > setup_.host.slice && !throttled_.empty() && slack_due_ == Time::max() &&
        period_end_ - now >= slack_delay + min_time_to_refill)
        slack_due_ = now + slack_delay;
}

void Bandwidth::unthrottle(Time now, Cpu cpu, std::vector<Cpu>& changed) {
    emit_throttle(now, cpu, false);
    Queue& queue = queues_[cpu];
    sink_.accept(
        {now, config_.id, event::Unthrottled{cpu, now - queue.throttled_since.value_or(now)}});
    queue = {.balance = queue.balance, .throttled_since = {}};
    changed.push_back(cpu);
}

void Bandwidth::distribute(Time now, std::vector<Cpu>& changed) {
    auto next = throttled_.begin();
    for (; next != throttled_.end() && pool_ > Duration(); ++next) {
        if (const Duration owed = 1ns - queues_[*next].balance; owed > Duration())
            grant(now, *next, GrantKind::refill, std::min(pool_, owed));
        if (queues_[*next].balance <= Duration())
            break;
        unthrottle(now, *next, changed);
    }
    throttled_.erase(throttled_.begin(), next);
}

void Bandwidth::end_period(Time now, std::vector<Cpu>& changed) {
    if (!limit_.quota) {
        period_end_ = now + usage_sample_interval;
        return;
    }
    Duration debt{};
    for (const Queue& queue : queues_)
        debt += std::max(Duration(), -queue.balance);
    const bool throttled = !throttled_.empty();
    const bool stays_active = throttled || !idle_;
    refill();
    sink_.accept({now, config_.id, event::TimerFired{1, throttled, debt, pool_, stays_active}});
    period_end_ = stays_active ? now + limit_.period : Time::max();
    idle_ = !throttled;
    distribute(now, changed);
    // A queue finds that its slice has expired only when it is next charged, which is after the
    // refills.
    for (Cpu cpu = 0; setup_.slices_expire && cpu < queues_.size(); ++cpu) {
        if (queues_[cpu].balance > 1ns) {
            queues_[cpu].balance = {};
            changed.push_back(cpu);
        }
    }
}

void Bandwidth::fire_slack_timer(Time now, std::vector<Cpu>& changed) {
    slack_due_ = Time::max();
    if (period_end_ - now >= min_time_to_refill && pool_ > setup_.host.slice)
        distribute(now, changed);
}

void Bandwidth::set_limit(Time now, const Limit& limit, std::vector<Cpu>& changed) {
    if (!std::exchange(limit_, limit).quota)
        period_end_ = Time::max();
    if (limit_.quota) {
        refill();
        start_timer(now);
    } else {
        pool_ = {};
        period_end_ = now + usage_sample_interval;
    }
    sink_.accept({now, config_.id, event::LimitSet{limit_, pool_}});
    for (const Cpu cpu : std::exchange(throttled_, {}))
        unthrottle(now, cpu, changed);
    for (Cpu cpu = 0; cpu < queues_.size(); ++cpu) {
        queues_[cpu].balance = {};
        changed.push_back(cpu);
    }
}

void Bandwidth::emit_throttle(Time now, Cpu cpu, bool has_waiting_threads) {
    Queue& queue = queues_[cpu];
    if (!queue.throttled)
        return;
    if (!std::exchange(queue.throttle_emitted, true))
        sink_.accept({now, config_.id, event::Throttled{cpu}});
    // This is how classic kernels before 6.6 count throttled time. Since 6.6 they count it as the
    // other kernel models do.
    if (!queue.throttled_since &&
        (has_waiting_threads || setup_.host.model == KernelModel::classic))
        queue.throttled_since = now;
}

void Bandwidth::fill_state(GroupState& state) const {
    state.limit = limit_;
    state.pool = pool_;
    state.timer_active = limit_.quota && period_end_ != Time::max();
    for (Cpu cpu = 0; cpu < queues_.size(); ++cpu) {
        if (queues_[cpu].throttled || queues_[cpu].balance != Duration())
            state.queues.push_back({cpu, queues_[cpu].balance, queues_[cpu].throttled, 0});
    }
}

} // namespace ts::simulator
