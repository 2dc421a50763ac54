#include "analysis/detect/periods.hpp"

#include <algorithm>

namespace ts {
namespace {

// The kernel's slack timer waits at least this long before it redistributes returned runtime.
constexpr Duration slack_delay = std::chrono::milliseconds(5);

} // namespace

PeriodFinder::PeriodFinder(const GroupInfo& group, ListenerRef listener, const GroupState& state)
    : group_(group), listener_(listener) {
    begin(state.pool, {});
    period_.truncated = state.timer_active;
}

void PeriodFinder::begin(Duration budget, Duration debt) {
    period_ = {};
    period_.budget = budget;
    period_.debt = debt;
    began_ = exhausted_at_ = std::nullopt;
    stalled_ = false;
}

void PeriodFinder::grant(const Grant& grant) {
    (grant.kind == GrantKind::returned ? period_.returned : period_.granted) += grant.amount;
    if (period_.granted - period_.returned >= period_.budget)
        mark_exhausted(grant.time);
}

void PeriodFinder::record_runnable(std::uint32_t threads) {
    period_.peak_runnable = std::max(period_.peak_runnable, threads);
}

void PeriodFinder::mark_exhausted(Time time) {
    if (!exhausted_at_)
        exhausted_at_ = time;
}

// A thread can wake on a queue just before the refill reaches that queue. Its wait then belongs to
// the previous period's stall.
void PeriodFinder::begin_wait(bool in_open_stall) {
    stalled_ = stalled_ || !in_open_stall || exhausted_at_;
}

// Every stall ends some microseconds after the refill, which must not mark the new period as
// stalled. If the refill did not end the stall, the stall lasts at least until the slack timer
// fires.
void PeriodFinder::end_stall(Time time) {
    if (exhausted_at_ && began_ && time - *began_ >= slack_delay)
        stalled_ = true;
}

void PeriodFinder::write_limit(Time time, Duration pool, bool was_limited) {
    if (!was_limited) {
        begin(pool, {});
        began_ = time;
    }
    period_.budget = period_.granted - period_.returned + pool;
    period_.limit_written = true;
}

void PeriodFinder::end_period(Time time, const event::TimerFired& timer, bool stall_is_open) {
    period_.start = began_.value_or(time - group_.limit.period * timer.periods);
    period_.end = time;
    period_.kernel_periods = timer.periods;
    period_.kernel_throttled_periods = timer.throttled_periods;
    if (exhausted_at_)
        period_.exhausted_after = std::max(Duration(), *exhausted_at_ - period_.start);
    if (stalled_ || stall_is_open) {
        const Duration spent = period_.used + std::min(period_.debt, period_.budget);
        const bool starved = !period_.truncated && spent * 4 < period_.budget * 3;
        period_.kind = starved ? PeriodKind::starved : PeriodKind::exhausted;
        period_.stranded = std::max(Duration(), period_.budget - spent);
    }
    listener_->on_period(group_, period_);

    begin(timer.budget, timer.debt);
    if (timer.stays_active)
        began_ = time;
}

void PeriodFinder::interrupt() {
    period_.truncated = true;
    began_.reset();
}

} // namespace ts
