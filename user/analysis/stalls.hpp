// One group's stalls and stops, from who waits on each CPU and whether anyone runs.
#pragma once

#include "analysis/findings.hpp"

namespace ts {

class StallFinder {
public:
    StallFinder(const GroupInfo& group, Audience listener) : group_(group), listener_(listener) {}

    void set_runnable(Time time, const event::Runnable& runnable);

    // Returns whether a wait began on this CPU.
    bool set_waiting(Time time, const event::Waiting& waiting, bool began_earlier);

    // Ends what is open as cut.
    void interrupt(Time time);
    // Has it begin here instead, as cut.
    void clip(Time time);

    [[nodiscard]] bool is_stalled() const { return stall_.has_value(); }
    [[nodiscard]] std::uint32_t runnable() const { return runnable_.threads; }
    void report_open(Time now) const;

private:
    struct OnCpu {
        bool waiting = false;
        std::uint64_t last_stall = 0; // the last stall that it took part in
    };

    void update_stop(Time time, bool began_earlier);
    void end_stall(Time time);

    const GroupInfo& group_;
    Audience listener_;
    event::Runnable runnable_;
    std::vector<OnCpu> cpus_;
    std::uint32_t cpus_waiting_ = 0;
    std::uint64_t stall_number_ = 0;
    std::optional<Stall> stall_;
    std::optional<Stop> stop_;
};

} // namespace ts
