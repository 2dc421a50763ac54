// What the user asked to see, and how much room there is for it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace ts {

enum class HistogramKind : std::uint8_t { stall, freeze, exhausted, use, runnable, grant, latency };

// A format uses the options that apply to it, and has its own default for each one that is not set.
struct ViewOptions {
    bool colour = false;
    std::size_t width = 100;
    std::optional<std::size_t> top = {};
    std::optional<std::vector<HistogramKind>> histograms = {};
    bool per_cpu = false;
    bool per_thread = false;
};

} // namespace ts
