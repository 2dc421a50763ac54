// A group's episodes on one CPU, from the grants there. Between two of them, the fall in the
// balance is the work that was done, and it was done just before the second. Waits show when it
// arrived.
#pragma once

#include "predict/demand/cpu_burst.hpp"

#include <map>

namespace ts {

class FromGrants {
public:
    FromGrants(CpuBursts& cpu_bursts, Cpu cpu, Duration tick)
        : cpu_bursts_(cpu_bursts), cpu_(cpu), tick_(tick) {}

    void apply(Time time, const event::Granted& granted);
    void throttle(Time time) { throttled_at_ = time; }
    // That limit, the group's own or one above it, now holds so many threads here.
    void hold(Time time, GroupId limit, std::uint32_t threads);
    // The balance is about to be reset, or is lost sight of.
    void interrupt(Time time);

private:
    struct Hold {
        Time start;
        Time end;
        std::vector<Time> joined; // when each thread but the first began to wait
    };
    struct Arrival {
        Time time;
        Duration work_before{};
    };

    void spend(Duration work, Time until);
    void begin_running(Time start);
    void flush();

    CpuBursts& cpu_bursts_;
    Cpu cpu_;
    Duration tick_;

    std::optional<Duration> balance_;
    std::optional<Time> throttled_at_;
    std::map<GroupId, std::uint32_t> holders_;
    std::uint32_t waiting_ = 0;
    Hold open_hold_;
    std::optional<Hold> last_hold_; // unless work has been seen since

    // Since the CPU was last idle.
    std::vector<Arrival> arrivals_;
    Duration work_{};
    Time worked_to_;
    bool running_ = false;
};

} // namespace ts
