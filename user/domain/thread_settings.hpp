// The setting with which each kind of program chooses its number of threads or workers.
#pragma once

#include "event.hpp"

namespace ts {

struct ThreadSetting {
    std::string_view kind; // This is a LanguageRuntime's kind.
    std::string_view label;
    std::string_view name;
    // If this is false, the setting sizes only some pools, and the program's own threads ignore it.
    bool caps_all_work = false;
    std::string_view place = {};
    // The number goes between these two texts.
    std::string_view before = {};
    std::string_view after = {};
};

// Returns null for a kind that this release does not know.
const ThreadSetting* thread_setting_of(std::string_view kind);

} // namespace ts
