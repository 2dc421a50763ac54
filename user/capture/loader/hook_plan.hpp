// A hook plan says which kernel functions to hook, and what is less exact if the best one has been
// inlined.
#pragma once

#include "event.hpp"

#include <functional>

namespace ts {

enum class Attach : std::uint8_t { fentry, kprobe };

struct Hook {
    std::string function;
    std::string symbol; // This differs from `function` if the compiler has added a suffix.
    Attach attach = Attach::fentry;
    bool with_exit = false;
    std::string obstacle =
        {}; // If this is not empty, it says why the hook cannot be used after all.
};

struct HookPlan {
    std::vector<Hook> hooks;
    std::vector<std::string> caveats;
    bool sees_every_slice = true;
};

// A HookFinder returns how a function can be hooked, or nothing if it cannot be.
using HookFinder = std::function<std::optional<Hook>(const std::string& function)>;

// Throws a Denied if a required function and its fallback are both missing.
HookPlan plan_hooks(KernelModel model, const HookFinder& find);

// Adds the hooks of --requests. Throws a Denied if a required one is missing.
void add_request_hooks(HookPlan& plan, const HookFinder& find);

// Returns the plan's functions of which /proc/kallsyms also lists a `.part` piece that matters. GCC
// lets callers in the same file skip the start of such a function, where the hook is.
std::vector<std::string> split_functions(const HookPlan& plan, std::string_view kallsyms);

// Returns every function that a plan can contain.
std::vector<std::string> hookable_functions();

} // namespace ts
