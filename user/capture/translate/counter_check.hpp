// Holds one group's events against the kernel's own counters, which exposes probe runs that the
// kernel skipped without saying so.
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

    // False once for each time that the two have come apart. The counters are read with no lock,
    // so a reading can be an unthrottle ahead or behind: only a gap seen twice running is real.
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
    // These wrap, as the kernel's do.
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
