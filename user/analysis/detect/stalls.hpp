// One group's stalls and stops, from who waits on each CPU and whether anyone runs.
#pragma once

#include "analysis/detect/listener.hpp"

#include <array>

namespace ts {

// Which limit an event is of: 0 for the group's own, and then those that are folded into its row.
using LimitIndex = std::size_t;
constexpr LimitIndex max_merged_limits = 3;

class StallFinder {
public:
    StallFinder(const GroupInfo& group, ListenerRef listener)
        : group_(group), listener_(listener) {}

    void set_runnable(Time time, const event::Runnable& runnable, LimitIndex limit_index = 0);

    // Returns whether a wait began on this CPU.
    bool set_waiting(Time time, const event::Waiting& waiting, bool began_earlier,
                     LimitIndex limit_index = 0);
    // Takes over what another group's own limit holds now, or with none empties the layer.
    void copy_limit_state(Time time, LimitIndex limit_index, const StallFinder* other);

    // Ends what is open as cut.
    void interrupt(Time time);
    // Has it begin here instead, as cut.
    void clip(Time time);
    // Reports it so far, as cut, for a group that is about to be shown in another's row.
    void hand_over(Time time);

    [[nodiscard]] bool is_stalled() const { return stall_.has_value(); }
    [[nodiscard]] bool is_held_by(LimitIndex limit_index) const {
        return cpus_held_[limit_index] > 0;
    }
    [[nodiscard]] std::uint32_t runnable() const { return counts().threads; }
    void report_open(Time now) const;

private:
    struct OnCpu {
        std::uint8_t held_by = 0;     // a bit for each layer
        std::uint64_t last_stall = 0; // the last stall that it took part in
    };

    [[nodiscard]] const event::Runnable& counts() const;
    [[nodiscard]] bool is_reported(Time start, Time end) const {
        return end > start && group_.merged_into == 0;
    }
    void update_freeze(Time time, bool began_earlier);
    void end_stall(Time time);

    const GroupInfo& group_;
    ListenerRef listener_;
    std::array<event::Runnable, max_merged_limits> runnable_{};
    std::array<std::uint32_t, max_merged_limits> cpus_held_{};
    std::vector<OnCpu> cpus_;
    std::uint32_t cpus_waiting_ = 0;
    std::uint64_t stall_number_ = 0;
    std::optional<Stall> stall_;
    std::optional<Freeze> freeze_;
};

} // namespace ts
