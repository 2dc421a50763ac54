#include "analysis/filter/state_tracker.hpp"

#include <algorithm>

namespace ts {
namespace {

QueueState& queue_on(GroupState& state, Cpu cpu) {
    const auto found = std::ranges::lower_bound(state.queues, cpu, {}, &QueueState::cpu);
    return found != state.queues.end() && found->cpu == cpu
               ? *found
               : *state.queues.insert(found, {.cpu = cpu});
}

struct Update {
    GroupState& state;

    void operator()(const event::Renamed& renamed) const { state.identity = *renamed.identity; }
    void operator()(const event::LimitSet& set) const {
        state.limit = set.limit;
        state.pool = set.pool;
        state.timer_active = set.limit.quota.has_value();
    }
    void operator()(const event::TimerFired& timer) const {
        state.pool = timer.budget;
        state.timer_active = timer.stays_active;
    }
    void operator()(const event::Granted& grant) const {
        const Duration change = grant.kind == GrantKind::returned ? grant.amount : -grant.amount;
        state.pool = std::max(Duration(), state.pool + change);
        state.timer_active = state.timer_active || grant.kind == GrantKind::slice;
    }
    void operator()(const event::Throttled& throttled) const {
        queue_on(state, throttled.cpu).throttled = true;
    }
    void operator()(const event::Unthrottled& unthrottled) const {
        queue_on(state, unthrottled.cpu).throttled = false;
    }
    void operator()(const event::Waiting& waiting) const {
        queue_on(state, waiting.cpu).waiting = waiting.threads;
    }
    void operator()(const event::Runnable& runnable) const {
        state.runnable = runnable.threads;
        state.running = runnable.running;
    }
    void operator()(const event::Loss& loss) const {
        if (loss.interrupts)
            state.queues.clear();
    }
    template <typename Other> void operator()(const Other& /*other*/) const {}
};

} // namespace

void apply_event(GroupState& state, const Event& event) {
    std::visit(Update{state}, event.what);
}

} // namespace ts
