// Which kernel functions to hook, and what is lost when the best one has been inlined.
#pragma once

#include "event.hpp"

#include <functional>

namespace ts {

enum class Attach : std::uint8_t { fentry, kprobe };

struct Hook {
    std::string function;
    std::string symbol; // differs if the compiler has added a suffix
    Attach attach = Attach::fentry;
    bool with_exit = false;
};

struct HookPlan {
    std::vector<Hook> hooks;
    std::vector<std::string> caveats;
    bool sees_every_slice = true;
};

// Says how a function can be hooked, if it can.
using HookFinder = std::function<std::optional<Hook>(const std::string& function)>;

// Throws an `untraceable` Error if something that has no stand-in is missing.
HookPlan plan_hooks(KernelModel model, const HookFinder& find);

// Every function that a plan may name.
std::vector<std::string> hookable_functions();

} // namespace ts
