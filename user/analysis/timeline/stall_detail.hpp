// A StallDetail holds everything that happened in one group around one stall.
#pragma once

#include "analysis/detect/listener.hpp"
#include "analysis/summary/summary.hpp"
#include "analysis/timeline/timeline.hpp"

namespace ts {

struct StallDetail {
    GroupInfo group;
    DatedStall stall;
    Time start;            // This is the start of the period in which the stall began.
    TimelineEvents events; // The pool's values begin before `start`.
    Attribution ran;       // This covers the time up to the refill that ended the stall.
    Attribution waited;    // A wait is reported in the period in which it ends.
};

// A StallDetailBuilder needs the results from `margin()` before the stall to `margin()` after it.
class StallDetailBuilder : public Listener {
public:
    StallDetailBuilder(const GroupInfo& group, const DatedStall& stall);

    [[nodiscard]] Duration margin() const { return 2 * detail_.group.limit.period; }
    StallDetail take();

    void on_pool(const GroupInfo& group, Time time, Duration pool) override;
    void on_grant(const GroupInfo& group, const Grant& grant) override;
    void on_throttle(const GroupInfo& group, const Throttle& throttle) override;
    void on_period(const GroupInfo& group, const Period& period) override;
    void on_usage(const GroupInfo& group, Time time, const ThreadUsage& use) override;

private:
    StallDetail detail_;
    std::optional<Time> waits_reported_at_;
};

} // namespace ts
