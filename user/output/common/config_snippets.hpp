// A setting that meets a goal, written as each platform needs it.
#pragma once

#include "predict/forecast.hpp"

namespace ts {

struct ConfigSnippet {
    std::string platform;
    std::string text;
    // If the snippet is one of several alternatives, this says whether its platform made the group.
    std::optional<bool> is_detected = {};
};

// Returns the snippets for every part of the setting that differs from the recorded one.
std::vector<ConfigSnippet> snippets_for(const GoalResult& result, const Setting& recorded);
// Removes the alternatives for other platforms, if the group's platform was detected.
std::vector<ConfigSnippet> for_detected_platform(std::vector<ConfigSnippet> snippets);

} // namespace ts
