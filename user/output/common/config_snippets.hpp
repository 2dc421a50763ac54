// A setting that meets a goal, as it is written on each platform.
#pragma once

#include "predict/forecast.hpp"

namespace ts {

struct ConfigSnippet {
    std::string platform;
    std::string text;
    std::optional<bool> fits = {}; // for one of several ways: whether it is what made the group
};

// All that differs from what was `recorded`.
std::vector<ConfigSnippet> snippets_for(const GoalResult& result, const Setting& recorded);
// Without the other ways, if one fits.
std::vector<ConfigSnippet> for_detected_platform(std::vector<ConfigSnippet> snippets);

} // namespace ts
