#include "predict/model/request_pauses.hpp"

#include "base/units.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr Duration long_pause = 100ms;

struct Crowding {
    // In these times, the group was stalled, or had more requests than threads.
    std::vector<Interval> crowded;
    // This has, for each reading, the CPU time that the requests would have used without pauses.
    std::vector<Duration> wanted;
};

std::vector<Interval> merged(std::vector<Interval> intervals) {
    std::ranges::sort(intervals, {}, &Interval::start);
    std::vector<Interval> result;
    for (const Interval& one : intervals) {
        if (result.empty() || one.start > result.back().end)
            result.push_back(one);
        result.back().end = std::max(result.back().end, one.end);
    }
    return result;
}

Crowding crowding_of(const Activity& activity, const IntervalSum& stalled, std::int64_t width,
                     std::int64_t pool) {
    std::vector<std::pair<Time, int>> changes;
    for (const ServedRequest& request : activity.requests) {
        changes.emplace_back(request.start, 1);
        changes.emplace_back(request.end, -1);
    }
    for (const UsageReading& reading : activity.readings)
        changes.emplace_back(reading.end, 0);
    std::ranges::sort(changes);

    Crowding crowding{activity.stalls, std::vector<Duration>(activity.readings.size() + 1)};
    std::int64_t threads = 0;
    std::size_t reading = 0;
    for (std::size_t i = 0; i + 1 < changes.size(); ++i) {
        threads += changes[i].second * width;
        reading += changes[i].second == 0 ? 1 : 0;
        const Interval time{changes[i].first, changes[i + 1].first};
        crowding.wanted[reading] += stalled.outside(time) * std::min(threads, pool);
        if (threads > pool)
            crowding.crowded.push_back(time);
    }
    crowding.crowded = merged(std::move(crowding.crowded));
    return crowding;
}

// Returns the share of its crowded time that a request paused, rather than waited for a thread. If
// the threads were nearly always busy, it is 0.
double paused_share(const Activity& activity, const Crowding& crowding, Interval time) {
    const std::vector<UsageReading>& readings = activity.readings;
    Duration used{};
    Duration wanted{};
    auto one = std::ranges::lower_bound(readings, time.start, {}, &UsageReading::end);
    for (int count = 0; one != readings.end() && one->start < time.end && count < 20; ++one) {
        used += one->cpu;
        wanted += crowding.wanted[static_cast<std::size_t>(one - readings.begin())];
        ++count;
    }
    const double busy = wanted > Duration() ? ratio(used, wanted) : 1;
    return busy < 0.7 ? 1 - busy * busy : 0;
}

} // namespace

std::vector<Duration> request_pauses(const Activity& activity, const RequestCosts& costs,
                                     std::uint32_t pool) {
    const IntervalSum stalled(activity.stalls);
    const Crowding crowding = crowding_of(activity, stalled, costs.threads_per_request, pool);
    const IntervalSum crowded(crowding.crowded);

    std::vector<Duration> pauses;
    std::vector<Duration> calm_pauses;
    for (std::size_t i = 0; i < activity.requests.size(); ++i) {
        const Interval time{activity.requests[i].start, activity.requests[i].end};
        const Duration running = costs.by_request[i] / costs.threads_per_request;
        const Duration alone = crowded.outside(time);
        Duration pause =
            std::max(alone - running, Duration()) +
            scaled(stalled.outside(time) - alone, paused_share(activity, crowding, time));
        pause =
            std::clamp(pause, Duration(), std::max(stalled.outside(time) - running, Duration()));
        if (stalled.within(time) == Duration())
            calm_pauses.push_back(pause);
        else if (pause > long_pause) // A pause as long as this went on during the stalls.
            pause = scaled(pause, ratio(time.length(), stalled.outside(time)));
        pauses.push_back(pause);
    }

    // A stall can hide a short pause. And after a stall, threads need a moment to spread over the
    // CPUs, which looks like one. So a short pause is kept within what calm requests have.
    std::ranges::sort(calm_pauses);
    const auto calm_at = [&](std::size_t percent) {
        return calm_pauses.empty() ? Duration() : calm_pauses[calm_pauses.size() * percent / 100];
    };
    for (std::size_t i = 0; i < pauses.size(); ++i) {
        const Interval time{activity.requests[i].start, activity.requests[i].end};
        if (stalled.within(time) > Duration() && pauses[i] <= long_pause)
            pauses[i] = std::min(std::clamp(pauses[i], calm_at(50), calm_at(75)), time.length());
    }
    return pauses;
}

} // namespace ts
