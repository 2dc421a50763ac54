// The part of the page's data that has a time. assets/data.d.ts describes it.
#pragma once

#include "output/format.hpp"
#include "output/json/helpers.hpp"

namespace ts {

// Adds the group's bins, limits, heat map and single events.
void add_timeline(json::Json& json, const GroupSummary& summary, const Report& report);

// A StallPacker gives the page's room for stalls to the groups, in the order in which they come. A
// group whose stalls no longer fit keeps only its longest.
class StallPacker {
public:
    static constexpr std::size_t default_room = 6'000'000;

    StallPacker(const Summary& summary, const StallLog& log, std::size_t bytes = default_room);

    void add_stalls(json::Json& json, const GroupSummary& group);

private:
    const Summary& summary_;
    const StallLog& log_;
    std::size_t bytes_left_;
    Duration unit_;
};

} // namespace ts
