#include "analysis/profile/profile.hpp"

#include <algorithm>

namespace ts {
namespace {

constexpr std::size_t max_gaps = 256;
constexpr std::size_t max_cached_frames = 8192;
constexpr std::size_t bytes_of_function = 256;

// The threads of a pool, such as worker-1 and worker-2, share one branch of the tree.
std::string pool_name(std::string name) {
    name.resize(std::min(name.size(), Stack::max_name_bytes));
    const std::size_t last = name.find_last_not_of("0123456789");
    if (last != std::string::npos && last + 1 < name.size() &&
        std::string_view("-_#:/. ").find(name[last]) != std::string_view::npos)
        name.replace(last + 1, std::string::npos, "N");
    return name;
}

// The C library often has no frame pointers, so what seems to have called it can be any address.
auto outermost_real_frame(const Stack& stack) {
    const auto found = std::find_if(stack.frames.rbegin(), stack.frames.rend(),
                                    [](const auto& frame) { return is_entry_point(*frame); });
    const bool is_in_libc =
        found != stack.frames.rend() &&
        ((*found)->function.starts_with("__libc_start") || (*found)->function == "start_thread");
    return is_in_libc ? found : stack.frames.rbegin();
}

} // namespace

Profile::Profile(std::shared_ptr<ProfileRoom> room)
    : room_(std::move(room)), nodes_(1), functions_{{{"[other]"}, false, true}} {
    ++room_->profiles;
}

std::uint32_t Profile::index_of(Function function) {
    const Frame& frame = function.frame;
    std::string key = frame.function + '\0' + frame.file + static_cast<char>(frame.kind) +
                      static_cast<char>(function.is_thread) + static_cast<char>(function.work);
    if (const auto found = by_name_.find(key); found != by_name_.end())
        return found->second;
    const std::size_t bytes = 2 * key.size() + bytes_of_function;
    if (bytes > room_->name_bytes)
        return other_function;
    room_->name_bytes -= bytes;
    functions_.push_back(std::move(function));
    return by_name_[std::move(key)] = static_cast<std::uint32_t>(functions_.size() - 1);
}

std::uint32_t Profile::index_of(const std::shared_ptr<const Frame>& frame, Language language) {
    if (const auto found = by_frame_.find(frame); found != by_frame_.end())
        return found->second;
    if (by_frame_.size() >= max_cached_frames)
        by_frame_.clear();
    return by_frame_[frame] = index_of({*frame, false, is_standard_library(*frame, language),
                                        runtime_work_of_function(frame->function)});
}

std::uint32_t Profile::child_of(std::uint32_t parent, std::uint32_t function) {
    const auto key = [&] { return std::uint64_t{parent} << 32U | function; };
    if (room_->nodes == 0 && !children_.contains(key()))
        function = other_function;
    const auto [found, is_new] = children_.try_emplace(key(), nodes_.size());
    if (!is_new)
        return found->second;
    room_->nodes -= room_->nodes > 0 ? 1 : 0;
    const CallNode& caller = nodes_[parent];
    CallNode node{parent, function, static_cast<std::uint8_t>(caller.depth + 1), false,
                  caller.work != RuntimeWork::none ? caller.work : functions_[function].work};
    for (std::uint32_t above = parent; above != 0; above = nodes_[above].parent)
        node.is_recursive = node.is_recursive || nodes_[above].function == function;
    nodes_.push_back(node);
    return found->second;
}

void Profile::add(const StackSample& sample) {
    const Stack& stack = sample.stack;
    const std::string& thread = sample.thread.comm;
    std::uint32_t node = child_of(
        0, index_of(
               {{pool_name(thread)}, true, false, runtime_work_of_thread(thread, stack.language)}));
    for (auto frame = outermost_real_frame(stack);
         frame != stack.frames.rend() && nodes_[node].function != other_function; ++frame) {
        // Several unnamed functions of one file in a row say no more than one.
        const std::uint32_t function = index_of(*frame, stack.language);
        if (function != nodes_[node].function || !(*frame)->function.empty())
            node = child_of(node, function);
    }

    const auto counted = [&](std::uint64_t count) {
        return sample.in_stalled_period ? SampleCounts{count, 0} : SampleCounts{0, count};
    };
    if (room_->keeps_times && samples_.in() % thinning_ == 0)
        keep_time({sample.time, node, sample.in_stalled_period});
    nodes_[node].running += counted(1);
    samples_ += counted(1);
    squares_ += counted(sample.samples_in_period);
    for (Gap& gap : gaps_of(stack)) {
        if (gaps_.size() >= max_gaps && !gaps_.contains(gap) && !gap.file.empty())
            gap.file = "[other]";
        gaps_[std::move(gap)] += counted(1);
    }
}

// When the room is full, a profile gives up every second time if it has more than its share.
void Profile::keep_time(const TimedSample& sample) {
    timed_.push_back(sample);
    if (++room_->timed_samples <= room_->max_timed_samples ||
        timed_.size() <= std::max<std::size_t>(room_->max_timed_samples / room_->profiles, 2))
        return;
    const std::size_t kept = (timed_.size() + 1) / 2;
    for (std::size_t i = 0; i < kept; ++i)
        timed_[i] = timed_[2 * i];
    room_->timed_samples -= timed_.size() - kept;
    timed_.resize(kept);
    timed_.shrink_to_fit();
    thinning_ *= 2;
}

double Profile::effective_periods(During during) const {
    const auto samples = static_cast<double>(samples_.in(during));
    return samples > 0 ? samples * samples / static_cast<double>(squares_.in(during)) : 0;
}

} // namespace ts
