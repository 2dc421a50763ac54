// Holds one group's events against the kernel's own counters, which exposes probe runs that the
// kernel skipped without saying so.
#pragma once

#include "records.h"

#include <cstdint>
#include <optional>

namespace ts {

class Reconciler {
public:
    void add_throttled_time(std::uint64_t nanoseconds) { ours_.time += nanoseconds; }
    void add_periods(std::uint32_t periods, std::uint32_t throttled) {
        ours_.periods += periods;
        ours_.throttled_periods += throttled;
    }

    // False once for each time that the two have come apart. The counters are read with no lock,
    // so a reading can be an unthrottle ahead or behind: only a gap seen twice running is real.
    bool agrees_with(const ts_counters& kernel) {
        const Counts gap{kernel.throttled_time - ours_.time, kernel.periods - ours_.periods,
                         kernel.throttled_periods - ours_.throttled_periods};
        const bool repeated = last_gap_ == gap;
        last_gap_ = gap;
        if (!repeated)
            return true;
        const bool agrees = settled_gap_.value_or(gap) == gap;
        settled_gap_ = gap;
        return agrees;
    }

private:
    // These wrap, as the kernel's do.
    struct Counts {
        std::uint64_t time = 0;
        std::uint32_t periods = 0;
        std::uint32_t throttled_periods = 0;
        bool operator==(const Counts&) const = default;
    };
    Counts ours_;
    std::optional<Counts> last_gap_;
    std::optional<Counts> settled_gap_;
};

} // namespace ts
