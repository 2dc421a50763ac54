// A predicted setting, written as each platform needs it.
#pragma once

#include "domain/thread_settings.hpp"
#include "predict/forecast.hpp"

namespace ts {

struct ConfigSnippet {
    std::string key;   // JSON uses this, so it must not change.
    std::string label; // This is shown to people.
    std::string text;
    // If the snippet is one of several alternatives, this says whether its platform made the group.
    std::optional<bool> is_detected = {};
};

// Quotes a word for the shell. A container chooses the names of its cgroups, and the user pastes
// the snippet into a root shell.
std::string shell_word(std::string_view bytes);

// Returns the setting that decides how many threads do the group's work, or null if none is known.
const ThreadSetting* capping_setting(const Forecast& forecast);

// Returns the snippets for every part of the setting that differs from the recorded one.
std::vector<ConfigSnippet> snippets_for(const Prediction& prediction, const Forecast& forecast);
// Removes the alternatives for other platforms, if the group's platform was detected.
std::vector<ConfigSnippet> for_detected_platform(std::vector<ConfigSnippet> snippets);

} // namespace ts
