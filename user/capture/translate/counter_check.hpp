// CounterCheck compares one group's events with the kernel's own counters. This reveals probe runs
// that the kernel skipped without counting them.
#pragma once

#include "records.h"

#include <cstdint>
#include <optional>

namespace ts {

class CounterCheck {
public:
    void add_throttled_time(std::uint64_t nanoseconds) { traced_.time += nanoseconds; }
    void add_periods(std::uint32_t periods, std::uint32_t throttled) {
        traced_.periods += periods;
        traced_.throttled_periods += throttled;
    }

    // Returns false once each time that the events and the counters diverge. The counters are read
    // without a lock, so one read can be an unthrottle ahead or behind. A gap is therefore real
    // only if it is seen twice in a row.
    bool matches(const ts_counters& kernel) {
        const Counts gap{kernel.throttled_time - traced_.time, kernel.nr_periods - traced_.periods,
                         kernel.nr_throttled - traced_.throttled_periods};
        const bool repeated = last_gap_ == gap;
        last_gap_ = gap;
        if (!repeated)
            return true;
        const bool unchanged = confirmed_gap_.value_or(gap) == gap;
        confirmed_gap_ = gap;
        return unchanged;
    }

private:
    // These counts wrap around, as the kernel's do.
    struct Counts {
        std::uint64_t time = 0;
        std::uint32_t periods = 0;
        std::uint32_t throttled_periods = 0;
        bool operator==(const Counts&) const = default;
    };
    Counts traced_;
    std::optional<Counts> last_gap_;
    std::optional<Counts> confirmed_gap_;
};

} // namespace ts
