#include "analysis/timeline/stall_detail.hpp"

namespace ts {

StallDetailBuilder::StallDetailBuilder(const GroupInfo& group, const DatedStall& stall) {
    found_.group = group;
    found_.stall = stall;
    found_.start = stall.stall.start - group.limit.period;
}

StallDetail StallDetailBuilder::take() {
    std::erase_if(found_.events.grants,
                  [&](const Grant& grant) { return grant.time < found_.start; });
    std::erase_if(found_.events.throttles, [&](const Throttle& throttle) {
        return throttle.end <= found_.stall.stall.start;
    });
    return std::move(found_);
}

void StallDetailBuilder::on_pool(const GroupInfo& group, Time time, Duration pool) {
    if (group.id == found_.group.id && time <= found_.stall.stall.end)
        found_.events.pool.emplace_back(time, pool);
}

void StallDetailBuilder::on_grant(const GroupInfo& group, const Grant& grant) {
    on_pool(group, grant.time, grant.pool);
    if (group.id == found_.group.id && grant.time < found_.stall.stall.end)
        found_.events.grants.push_back(grant);
}

void StallDetailBuilder::on_throttle(const GroupInfo& group, const Throttle& throttle) {
    if ((group.id == found_.group.id || group.merged_into == found_.group.id) &&
        throttle.start < found_.stall.stall.end)
        found_.events.throttles.push_back(throttle);
}

void StallDetailBuilder::on_period(const GroupInfo& group, const Period& period) {
    const Stall& stall = found_.stall.stall;
    // A stall ends shortly after the refill.
    if (group.id != found_.group.id || period.end <= stall.start ||
        (!found_.events.periods.empty() && period.end > stall.end))
        return;
    if (found_.events.periods.empty())
        found_.start = std::min(period.start, stall.start);
    found_.events.periods.push_back(period);
}

void StallDetailBuilder::on_usage(const GroupInfo& group, Time time, const ThreadUsage& use) {
    const Stall& stall = found_.stall.stall;
    if (group.id != found_.group.id || time <= stall.start)
        return;
    if (found_.events.periods.empty() || time <= stall.end)
        found_.ran.add(group, use);
    if (time > stall.end && !told_waits_)
        told_waits_ = time;
    if (time <= told_waits_.value_or(time) && (time > stall.end || !found_.events.periods.empty()))
        found_.waited.add(group, use);
}

} // namespace ts
