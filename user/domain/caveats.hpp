// Most caveats make a few figures less exact. This file has those about a kernel that does not
// throttle in the way that the probes expect.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace ts {

// Traces store a caveat as text, so these first words are a part of the trace format.
constexpr bool hides_stalls(std::string_view caveat) {
    return caveat.starts_with("stalls cannot be seen");
}

inline bool hides_stalls(const std::vector<std::string>& caveats) {
    return std::ranges::any_of(caveats, [](std::string_view one) { return hides_stalls(one); });
}

constexpr std::string_view sched_ext_caveat =
    "stalls cannot be seen, because a sched_ext scheduler is in use: its threads bypass the "
    "kernel's CPU bandwidth control, so it ignores their limits or enforces them by itself, and a "
    "trace also misses their usage";
static_assert(hides_stalls(sched_ext_caveat));

constexpr std::string_view vendor_bandwidth_caveat =
    "this kernel has a vendor's own CPU bandwidth code, as Alibaba's ANCK does, on which "
    "throttlescope has not been tested: it can refill a quota by other rules, so a period's budget "
    "and grants, and all that is said about bursts, can be wrong";

// Adds a caveat unless the list has it. A damaged trace could have any number, so the list has a
// maximum length, beyond which only the first caveat that hides stalls is added.
inline void add_caveat(std::vector<std::string>& caveats, std::string_view caveat) {
    constexpr std::size_t max_caveats = 64;
    if (std::ranges::find(caveats, caveat) == caveats.end() &&
        (caveats.size() < max_caveats || (hides_stalls(caveat) && !hides_stalls(caveats))))
        caveats.emplace_back(caveat);
}

inline void add_caveats(std::vector<std::string>& caveats, const std::vector<std::string>& more) {
    for (const std::string& caveat : more)
        add_caveat(caveats, caveat);
}

} // namespace ts
