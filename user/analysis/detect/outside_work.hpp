// OutsideWork decides whether a pod's work is really in the container that it could be merged with.
// It may instead be in a sandbox, or in a container that has no limit.
#pragma once

#include "domain/merged_limits.hpp"

#include <utility>

namespace ts {

class OutsideWork {
public:
    // The pod's work and its stall in this period may be older than the container, as when the
    // runtime has just set the pod up. They then say nothing about where its work is.
    void ignore_this_period() { ignores_period_ = true; }

    void add(Duration cpu, bool is_outside) {
        total_ += cpu;
        outside_ += is_outside ? cpu : Duration();
    }

    // Without the threads' totals, call this just before end_period(), with all the CPU time that
    // the pod and its container have used. The container's total can be a period older, so it is
    // compared with the pod's previous one.
    void compare_totals(Duration pod, Duration container) {
        if (last_) {
            total_ += last_->pod_in_period;
            outside_ += last_->pod_in_period - (container - last_->container);
        }
        last_ = {pod, container, last_ ? pod - last_->pod : Duration()};
    }

    // Call this at the end of each of the pod's periods. Returns whether is_much() has changed.
    bool end_period(const Limit& limit, bool stalled_without_container) {
        if (std::exchange(ignores_period_, false)) {
            total_ = outside_ = {};
            return false;
        }
        // Old work fades, so that a long trace still notices a change.
        constexpr int remembered_quotas = 1000;
        if (limit.quota && total_ > remembered_quotas * *limit.quota) {
            total_ /= 2;
            outside_ /= 2;
        }
        // Without the threads' totals, a container is not known to have run until its period ends.
        const bool earlier_too =
            std::exchange(stalled_without_container_, stalled_without_container);
        if (last_ && !earlier_too)
            stalled_without_container = false;
        // The way back has a lower threshold, so that the rows do not change in every period.
        const bool stays = is_much_ && outside_ * 10 >= total_;
        const bool is_much =
            stays || stalled_without_container || is_much_outside(outside_, total_, limit);
        return std::exchange(is_much_, is_much) != is_much;
    }

    [[nodiscard]] bool is_much() const { return is_much_; }

private:
    struct Totals {
        Duration pod;
        Duration container;
        Duration pod_in_period;
    };
    std::optional<Totals> last_;
    Duration total_{};
    Duration outside_{};
    bool stalled_without_container_ = false;
    bool ignores_period_ = false;
    bool is_much_ = false;
};

} // namespace ts
