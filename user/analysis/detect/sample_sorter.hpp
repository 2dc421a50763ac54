// A SampleSorter holds a group's samples until it is known whether their period stalled. If other
// limits are merged into the group, each has periods of its own, and any of them can stall.
#pragma once

#include "analysis/detect/stalls.hpp"

#include <bitset>

namespace ts {

class SampleSorter {
public:
    SampleSorter(const GroupInfo& group, ListenerRef listener)
        : group_(group), listener_(listener) {}

    void add(Time time, const event::Sample& sample);
    void end_period(LimitIndex limit, bool stalled);
    // Says whether later samples wait for the periods of a merged limit too.
    void set_merged(LimitIndex limit, bool is_merged) { limits_[limit] = is_merged; }
    // Reports all samples now. `stalled` is what is known so far of the group's own period.
    void flush(bool stalled);
    void clear();

    [[nodiscard]] std::size_t held_frames() const { return held_frames_; }

private:
    using Limits = std::bitset<8>;
    struct Held {
        Time time;
        event::Sample sample;
        Limits open; // The periods of these limits have not ended yet.
        bool stalled = false;
        std::size_t samples_in_period = 1;
    };

    void report_finished();

    const GroupInfo& group_;
    ListenerRef listener_;
    Limits limits_ = 1;
    std::vector<Held> held_;
    std::size_t held_frames_ = 0;
};

} // namespace ts
