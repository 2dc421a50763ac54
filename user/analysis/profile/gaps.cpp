#include "analysis/profile/gaps.hpp"

#include "analysis/profile/known_code.hpp"

#include <algorithm>
#include <span>

namespace ts {
namespace {

using Frames = std::span<const std::shared_ptr<const Frame>>;

// The kernel does not say why it stopped following a stack, so only the names can tell.
std::optional<Gap> truncation_of(Frames program, Language language) {
    if (program.size() >= Stack::max_depth)
        return Gap{GapKind::too_deep};
    if (program.empty() || std::any_of(program.rbegin(), program.rend(),
                                       [](const auto& frame) { return is_entry_point(*frame); }))
        return std::nullopt;
    const Frame& outermost = *program.back();
    if (outermost.kind > FrameKind::kernel)
        return std::nullopt;
    // A stripped libc has no name for the function that begins a thread. And in a stripped program
    // that is linked statically, a long stack is the only sign of frame pointers.
    const auto is_in_libc = [](const auto& frame) { return starts_threads(frame->file); };
    const auto is_stripped = [&](const auto& frame) { return *frame == Frame{{}, outermost.file}; };
    const bool is_whole = starts_threads(outermost.file)
                              ? !std::ranges::all_of(program, is_in_libc)
                              : program.size() > 2 && std::ranges::all_of(program, is_stripped);
    if (is_whole)
        return std::nullopt;
    // The vDSO has no file. The C library calls it, and has lost the frame pointer before that.
    if (outermost.function == "[vdso]")
        return Gap{GapKind::no_frame_pointer, language, outermost.function};
    return Gap{GapKind::no_frame_pointer, language,
               outermost.kind == FrameKind::compiled ? outermost.file : ""};
}

Gap missing_name_of(const Frame& frame, Language language) {
    switch (frame.kind) {
    case FrameKind::compiled:
        break;
    case FrameKind::jit:
        return {GapKind::not_in_perf_map, language};
    case FrameKind::kernel:
        return {GapKind::kernel_hidden};
    case FrameKind::gone:
        return {GapKind::gone};
    case FrameKind::forbidden:
        return {GapKind::forbidden};
    case FrameKind::too_slow:
        return {GapKind::too_slow};
    }
    return {GapKind::no_symbol, Language::native, frame.file};
}

} // namespace

std::vector<Gap> gaps_of(const Stack& stack) {
    const auto is_kind = [](FrameKind kind) {
        return [kind](const std::shared_ptr<const Frame>& frame) { return frame->kind == kind; };
    };
    const Frames program(std::ranges::find_if_not(stack.frames, is_kind(FrameKind::kernel)),
                         stack.frames.end());
    std::vector<Gap> gaps;
    if (auto truncation = truncation_of(program, stack.language))
        gaps.push_back(std::move(*truncation));
    if (!stack.frames.empty() && stack.frames.front()->function.empty())
        gaps.push_back(missing_name_of(*stack.frames.front(), stack.language));
    if (stack.language == Language::python &&
        std::ranges::none_of(program, is_kind(FrameKind::jit)))
        gaps.push_back({GapKind::interpreter_only, Language::python});
    return gaps;
}

} // namespace ts
