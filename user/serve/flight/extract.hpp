// Whole traces, cut from the chunks that the flight recorder has kept.
#pragma once

#include "trace/format.hpp"

#include <span>

namespace ts {

// Raw, with no gaps, and starting with a snapshot.
using History = std::vector<std::shared_ptr<const trace::Chunk>>;

struct Excerpt {
    // With the limits above it, the groups below it and the rest of its pod. Or else every group.
    std::optional<NamedCgroup> group;
    Time from; // it starts at the first snapshot from here on
};

// The bytes of a file for each, in one pass.
std::vector<std::string> cut_excerpts(const History& history, std::span<const Excerpt> excerpts);

} // namespace ts
