#include "analysis/summary/verdict.hpp"

#include "base/units.hpp"

namespace ts {

Verdict verdict_of(const GroupSummary& group, bool complete) {
    const Figures& figures = group.figures;
    const Share& waits = figures.shares.total;
    if (group.present < threshold::fewest_periods * group.info.limit.period)
        return Verdict::unknown;
    if (waits.queued >=
            std::max({threshold::least_queued, scaled(group.present, threshold::least_queued_share),
                      scaled(figures.usage, threshold::contended_share)}) &&
        waits.queued > waits.stalled + waits.held)
        return Verdict::contended;
    if (figures.stalls.whole.count() == 0)
        return complete ? Verdict::healthy : Verdict::unknown;
    if (static_cast<double>(figures.starved_periods) >
        threshold::starved_share * static_cast<double>(figures.stalled_periods))
        return Verdict::starved;
    if (figures.stalls.at(99) <= threshold::brushing_p99 &&
        figures.stalls.total < scaled(figures.active, threshold::brushing_share))
        return Verdict::brushing;
    if (ratio(figures.usage, figures.allowance) >= threshold::saturated_share)
        return Verdict::saturated;
    // If it was pinned in the periods that were seen, it may have been in those that were lost.
    const double use_when_active =
        ratio(figures.usage, figures.allowance) / ratio(figures.active, group.present);
    return !complete && use_when_active >= threshold::saturated_share ? Verdict::unknown
                                                                      : Verdict::bursty;
}

} // namespace ts
