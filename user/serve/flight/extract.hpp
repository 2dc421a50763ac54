// This extracts complete traces from the chunks that the flight recorder has kept.
#pragma once

#include "trace/format.hpp"

#include <span>

namespace ts {

// A History is uncompressed, has no gaps, and starts with a snapshot.
using History = std::vector<std::shared_ptr<const trace::Chunk>>;

struct DumpScope {
    // The trace holds this group, the limits above it, the groups below it and the rest of its pod.
    // If this is empty, the trace holds every group.
    std::optional<NamedCgroup> group;
    Time from; // The trace starts at the first snapshot at or after this time.
};

// Returns the bytes of a trace file for each scope. It reads the history once.
std::vector<std::string> extract_traces(const History& history, std::span<const DumpScope> scopes);

} // namespace ts
