#include "analysis/timeline/stall_detail.hpp"

namespace ts {

StallDetailBuilder::StallDetailBuilder(const GroupInfo& group, const DatedStall& stall) {
    detail_.group = group;
    detail_.stall = stall;
    detail_.start = stall.stall.start - group.limit.period;
}

StallDetail StallDetailBuilder::take() {
    std::erase_if(detail_.events.grants,
                  [&](const Grant& grant) { return grant.time < detail_.start; });
    std::erase_if(detail_.events.throttles, [&](const Throttle& throttle) {
        return throttle.end <= detail_.stall.stall.start;
    });
    return std::move(detail_);
}

void StallDetailBuilder::on_pool(const GroupInfo& group, Time time, Duration pool) {
    if (group.id == detail_.group.id && time <= detail_.stall.stall.end)
        detail_.events.pool.emplace_back(time, pool);
}

void StallDetailBuilder::on_grant(const GroupInfo& group, const Grant& grant) {
    on_pool(group, grant.time, grant.pool);
    if (group.id == detail_.group.id && grant.time < detail_.stall.stall.end)
        detail_.events.grants.push_back(grant);
}

void StallDetailBuilder::on_throttle(const GroupInfo& group, const Throttle& throttle) {
    if ((group.id == detail_.group.id || group.merged_into == detail_.group.id) &&
        throttle.start < detail_.stall.stall.end)
        detail_.events.throttles.push_back(throttle);
}

void StallDetailBuilder::on_period(const GroupInfo& group, const Period& period) {
    const Stall& stall = detail_.stall.stall;
    // A stall ends shortly after the refill.
    if (group.id != detail_.group.id || period.end <= stall.start ||
        (!detail_.events.periods.empty() && period.end > stall.end))
        return;
    if (detail_.events.periods.empty())
        detail_.start = std::min(period.start, stall.start);
    detail_.events.periods.push_back(period);
}

void StallDetailBuilder::on_usage(const GroupInfo& group, Time time, const ThreadUsage& use) {
    const Stall& stall = detail_.stall.stall;
    if (group.id != detail_.group.id || time <= stall.start)
        return;
    if (detail_.events.periods.empty() || time <= stall.end)
        detail_.ran.add(group, use);
    if (time > stall.end && !waits_reported_at_)
        waits_reported_at_ = time;
    if (time <= waits_reported_at_.value_or(time) &&
        (time > stall.end || !detail_.events.periods.empty()))
        detail_.waited.add(group, use);
}

} // namespace ts
