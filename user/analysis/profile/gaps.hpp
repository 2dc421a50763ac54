// Finds what is missing from a stack, and why.
#pragma once

#include "event.hpp"

namespace ts {

enum class GapKind : std::uint8_t {
    // The stack is truncated.
    no_frame_pointer,
    too_deep,
    // The function that was running has no name.
    no_symbol,
    not_in_perf_map,
    kernel_hidden,
    gone,
    forbidden,
    too_slow,
    // The stack shows Python's interpreter, and none of the functions that it runs.
    interpreter_only,
};

struct Gap {
    GapKind kind = GapKind::no_frame_pointer;
    Language language = Language::native;
    std::string file = {}; // It is empty if the code is not in a file, or the file does not matter.
    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated code.
    auto operator<=>(const Gap&) const = default;

    [[nodiscard]] bool is_truncation() const { return kind <= GapKind::too_deep; }
    [[nodiscard]] bool is_missing_name() const {
        return !is_truncation() && kind != GapKind::interpreter_only;
    }
};

// Returns at most one truncation and one missing name.
std::vector<Gap> gaps_of(const Stack& stack);

} // namespace ts
