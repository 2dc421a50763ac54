// Models the kernel's bandwidth controller for one group: the pool, the balance of each run queue,
// and the timers. It follows kernel/sched/fair.c. Threads are the scheduler's concern.
#pragma once

#include "simulator/setup.hpp"

#include <utility>

namespace ts::simulator {

class Bandwidth {
public:
    Bandwidth(const Setup& setup, const GroupSetup& config, EventSink& sink);

    [[nodiscard]] bool is_limited() const { return limit_.quota.has_value(); }
    [[nodiscard]] bool is_throttled(Cpu cpu) const { return queues_[cpu].throttled; }
    [[nodiscard]] bool is_throttled_on_any_cpu() const { return !throttled_.empty(); }
    [[nodiscard]] Duration balance(Cpu cpu) const { return queues_[cpu].balance; }

    // charge() and enqueue() may take a slice from the pool, or throttle the queue.
    void charge(Time now, Cpu cpu, Duration used);
    void enqueue(Time now, Cpu cpu); // The queue has gained its first thread.
    void dequeue(Time now, Cpu cpu); // The queue has lost its last thread.

    // Returns when the period timer fires next. With no limit, returns when usage is next sampled.
    [[nodiscard]] Time period_end() const { return period_end_; }
    [[nodiscard]] Time slack_due() const { return slack_due_; }

    // These three functions append to `changed` the CPUs on which something has changed.
    void end_period(Time now, std::vector<Cpu>& changed);
    void fire_slack_timer(Time now, std::vector<Cpu>& changed);
    void set_limit(Time now, const Limit& limit, std::vector<Cpu>& changed);

    // Emits the event for a new throttle. Call it after the threads have been counted.
    void emit_throttle(Time now, Cpu cpu, bool has_waiting_threads);
    [[nodiscard]] bool take_sample_due() { return std::exchange(sample_due_, false); }
    void fill_state(GroupState& state) const;

private:
    struct Queue {
        Duration balance{};
        bool throttled = false;
        bool throttle_emitted = false;
        std::optional<Time> throttled_since; // cpu.stat counts throttled time from this time.
    };

    void request_runtime(Time now, Cpu cpu, Duration target);
    void grant(Time now, Cpu cpu, GrantKind kind, Duration amount);
    void distribute(Time now, std::vector<Cpu>& changed);
    void unthrottle(Time now, Cpu cpu, std::vector<Cpu>& changed);
    void refill();
    void start_timer(Time now);

    const Setup& setup_;
    const GroupSetup& config_;
    EventSink& sink_;
    Limit limit_;
    Duration pool_{};
    std::vector<Queue> queues_;
    std::vector<Cpu> throttled_; // The queue that was throttled first is refilled first.
    Time period_end_ = Time::max();
    Time slack_due_ = Time::max();
    bool idle_ = true;
    bool sample_due_ = false;
};

} // namespace ts::simulator
