#include "predict/model/packing.hpp"

namespace ts {
namespace {

// Calls `use` for each entry of a sorted list that starts in the interval.
template <typename Entry, typename Use>
void for_each_in(const std::vector<Entry>& list, Time Entry::*start, Interval interval, Use use) {
    for (auto one = std::ranges::lower_bound(list, interval.start, {}, start);
         one != list.end() && (*one).*start < interval.end; ++one)
        use(*one);
}

void add_intervals(std::vector<Interval>& to, const std::vector<Interval>& from, Interval interval,
                   Duration shift) {
    for_each_in(from, &Interval::start, interval, [&](const Interval& one) {
        to.push_back({one.start + shift, std::min(one.end, interval.end) + shift});
    });
}

void add_activity(Activity& to, const Activity& from, Interval interval, Duration shift) {
    // A reading belongs to the interval in which it ends.
    const Interval ends{interval.start + Duration(1), interval.end + Duration(1)};
    for_each_in(from.readings, &UsageReading::end, ends, [&](const UsageReading& one) {
        to.readings.push_back(
            {std::max(one.start, interval.start) + shift, one.end + shift, one.cpu});
    });
    add_intervals(to.stalls, from.stalls, interval, shift);
    add_intervals(to.freezes, from.freezes, interval, shift);
    for_each_in(from.cpu_bursts, &CpuBurst::arrival, interval, [&](const CpuBurst& one) {
        to.cpu_bursts.push_back({one.arrival + shift, one.work, one.end + shift, one.cpu});
    });
    for_each_in(from.requests, &ServedRequest::start, interval, [&](const ServedRequest& one) {
        to.requests.push_back({one.start + shift, one.end + shift, one.read + shift, one.connection,
                               one.is_answered});
    });
}

const Limit& limit_at(const Demand& demand, Time time) {
    const auto next =
        std::ranges::lower_bound(demand.changes, time, {}, &simulator::LimitChange::time);
    return next == demand.changes.begin() ? demand.first_limit : std::prev(next)->limit;
}

} // namespace

Packed pack(const Demand& demand, const std::vector<Interval>& intervals, Time start) {
    Packed packed{{start, start}, {}, limit_at(demand, intervals.front().start), {}};
    for (const Interval& interval : intervals) {
        const Duration shift = packed.time.end - interval.start;
        add_activity(packed.activity, demand.activity, interval, shift);
        if (const Limit& limit = limit_at(demand, interval.start);
            limit != (packed.changes.empty() ? packed.first_limit : packed.changes.back().limit))
            packed.changes.push_back({packed.time.end, limit});
        for_each_in(demand.changes, &simulator::LimitChange::time, interval,
                    [&](const simulator::LimitChange& one) {
                        packed.changes.push_back({one.time + shift, one.limit});
                    });
        packed.time.end += interval.length();
    }
    return packed;
}

} // namespace ts
