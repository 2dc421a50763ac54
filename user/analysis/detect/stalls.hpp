// A StallFinder finds one group's stalls and freezes. It follows the threads that wait on each CPU,
// and whether any thread runs.
#pragma once

#include "analysis/detect/episodes.hpp"

#include <array>

namespace ts {

// A LimitIndex says which limit an event belongs to. The group's own limit is 0, and the limits
// that are merged into the group follow.
using LimitIndex = std::size_t;
constexpr LimitIndex max_merged_limits = 3;

class StallFinder {
public:
    StallFinder(const GroupInfo& group, ListenerRef listener, EpisodeFinder& episodes)
        : group_(group), listener_(listener), episodes_(episodes) {}

    void set_runnable(Time time, const event::Runnable& runnable, LimitIndex limit_index = 0);

    // Returns whether a wait began on this CPU.
    bool set_waiting(Time time, const event::Waiting& waiting, bool began_earlier,
                     LimitIndex limit_index = 0);
    // Copies the waits that another group's own limit now causes to `limit_index`. If `other` is
    // null, it clears the waits at that index.
    void copy_limit_state(Time time, LimitIndex limit_index, const StallFinder* other);

    // Ends the open stall and the open episode, and marks them as truncated.
    void interrupt(Time time);
    // Restarts the open stall at `time`, and marks it as truncated.
    void restart_stall(Time time);
    // Reports the open stall up to `time` as truncated, and restarts it. This is needed when a
    // group is merged into another, or stops being merged.
    void split_stall(Time time);

    [[nodiscard]] bool is_stalled() const { return stall_.has_value(); }
    [[nodiscard]] bool is_stalled_by(LimitIndex limit_index) const {
        return cpus_stalled_[limit_index] > 0;
    }
    [[nodiscard]] std::uint32_t runnable() const { return counts().threads; }
    void report_open(Time now) const;

private:
    struct CpuState {
        std::uint8_t stalled_by = 0;  // There is one bit for each LimitIndex.
        std::uint64_t last_stall = 0; // This is the number of the last stall on this CPU.
    };

    [[nodiscard]] const event::Runnable& counts() const;
    [[nodiscard]] bool is_reported(Time start, Time end) const {
        return end > start && group_.merged_into == 0;
    }
    void update_freeze(Time time, bool began_earlier);
    void end_stall(Time time);

    const GroupInfo& group_;
    ListenerRef listener_;
    EpisodeFinder& episodes_;
    std::array<event::Runnable, max_merged_limits> runnable_{};
    std::array<std::uint32_t, max_merged_limits> cpus_stalled_{};
    std::vector<CpuState> cpus_;
    std::uint32_t cpus_waiting_ = 0;
    std::uint64_t stall_number_ = 0;
    std::optional<Stall> stall_;
    std::optional<Freeze> freeze_;
};

} // namespace ts
