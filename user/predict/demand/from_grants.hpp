// FromGrants finds a group's CPU bursts on one CPU from the grants to that CPU. The fall in the
// balance between two grants is the work that was done, and that work was done just before the
// second grant. Waits show when the work arrived.
#pragma once

#include "predict/demand/cpu_burst.hpp"

namespace ts {

class FromGrants {
public:
    FromGrants(CpuBursts& cpu_bursts, Cpu cpu, Duration tick)
        : cpu_bursts_(cpu_bursts), cpu_(cpu), tick_(tick) {}

    void apply(Time time, const event::Granted& granted);
    void throttle(Time time) { throttled_at_ = time; }
    // Records how many threads `limit` now keeps off this CPU. The limit is the group's own, or one
    // above it.
    void set_waiting(Time time, GroupId limit, std::uint32_t threads);
    // Divides the current burst here, if it began at least `min_age` ago.
    void cut(Time time, Duration min_age);
    // Ends the current burst, because the balance is about to be reset or is no longer known.
    void interrupt(Time time);

private:
    struct Wait {
        Time start;
        Time end;
        // These are the times at which each thread but the first began to wait.
        std::vector<Time> joined;
    };
    struct Arrival {
        Time time;
        Duration work_before{};
    };

    void add_work(Duration work, Time until);
    void begin_running(Time start);
    void flush();

    CpuBursts& cpu_bursts_;
    Cpu cpu_;
    Duration tick_;

    std::optional<Duration> balance_;
    std::optional<Time> throttled_at_;
    std::vector<std::pair<GroupId, std::uint32_t>> waiting_by_limit_;
    std::uint32_t waiting_ = 0;
    Wait open_wait_;
    std::optional<Wait> last_wait_; // This is cleared when more work is seen.

    // These cover the time since the CPU was last idle.
    std::vector<Arrival> arrivals_;
    Duration work_{};
    Time work_end_;
    bool running_ = false;
};

} // namespace ts
