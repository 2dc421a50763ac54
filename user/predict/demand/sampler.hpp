// A Sampler keeps a group's activity within a budget, however long the trace is. It divides the
// time into stretches of a few seconds. If they do not all fit, it keeps the worst ones, so that no
// incident is missed, and an even sample of the others.
#pragma once

#include "predict/demand/demand.hpp"

#include <deque>

namespace ts {

class Sampler {
public:
    // The budget counts the steps that a simulation of the activity takes: jobs, slices and
    // periods.
    Sampler(Time start, std::size_t budget);

    // Returns the activity that has the given time, or null if that stretch was not kept.
    Activity* activity_at(Time time);
    void add(const UsageReading& reading, Duration stalled);

    // Returns whether the current stretch is long enough to be closed.
    [[nodiscard]] bool is_stretch_full(Time time, bool has_backlog) const;
    void close_stretch(Time time);
    void set_budget(std::size_t budget);

    [[nodiscard]] std::size_t entries() const;
    // Sets the demand's `sample` and `activity`.
    void copy_to(Demand& demand) const;

private:
    struct Stretch {
        std::uint64_t number = 0;
        Interval time;
        Activity activity = {};
        Duration cpu{};
        Duration stalled{};
        Duration largest_reading{};
        bool is_among_worst = true;

        [[nodiscard]] std::size_t steps() const;
        [[nodiscard]] Duration badness() const { return stalled + largest_reading; }
    };

    void trim();

    std::size_t budget_;
    std::deque<Stretch> stretches_; // The last one is still open.
    std::uint64_t stride_ = 1;      // The even sample has the multiples of this number.
};

} // namespace ts
