#include "predict/model/request_costs.hpp"

#include "base/units.hpp"

namespace ts {
namespace {

using simulator::Job;

constexpr std::size_t block = 24;
// A request that lasts longer than this many periods is taken to do its work in the last of them.
constexpr std::ptrdiff_t max_periods_per_request = 20;

// A Share is the part of one period's CPU time that one request gets. Times are in nanoseconds.
struct Share {
    std::uint32_t request = 0;
    double room = 0; // The request could run for this long in the period.
    double cpu = 0;
};

double to_double(Duration duration) {
    return static_cast<double>(duration.count());
}

// The kernel adds a running thread's CPU time at each tick, so it can be read that much later.
std::vector<std::vector<Share>> shares_by_reading(const Activity& activity,
                                                  const IntervalSum& frozen, Duration tick) {
    const std::vector<UsageReading>& readings = activity.readings;
    std::vector<std::vector<Share>> shares(readings.size());
    for (std::uint32_t index = 0; index < activity.requests.size(); ++index) {
        const ServedRequest& request = activity.requests[index];
        const Time end = request.end + tick;
        const auto last = std::ranges::lower_bound(readings, end, {}, &UsageReading::start);
        auto one = std::ranges::upper_bound(readings, request.read, {}, &UsageReading::end);
        for (one += std::max<std::ptrdiff_t>(last - one - max_periods_per_request, 0); one < last;
             ++one) {
            const Duration room = frozen.outside(
                {std::max(request.read, one->start - tick), std::min(request.end, one->end)});
            if (room > Duration())
                shares[static_cast<std::size_t>(one - readings.begin())].push_back(
                    {index, to_double(room)});
        }
    }
    return shares;
}

// Returns more than 1 if, in most periods, the requests used more CPUs than their number.
std::uint32_t threads_per_request(const Activity& activity,
                                  const std::vector<std::vector<Share>>& shares) {
    std::vector<double> widths;
    Duration with_requests{};
    Duration without{};
    for (std::size_t i = 0; i < shares.size(); ++i) {
        double room = 0;
        for (const Share& share : shares[i])
            room += share.room;
        (room > 0 ? with_requests : without) += activity.readings[i].cpu;
        if (room > 0)
            widths.push_back(to_double(activity.readings[i].cpu) / room);
    }
    // If the CPU time is also used when there is no request, it is not the requests' own.
    const double share_without =
        1 - static_cast<double>(widths.size()) /
                static_cast<double>(std::max<std::size_t>(shares.size(), 1));
    if (share_without < 0.05 || ratio(without, with_requests + without) > share_without / 4 ||
        widths.empty())
        return 1;
    const auto middle = widths.begin() + std::ssize(widths) / 2;
    std::ranges::nth_element(widths, middle);
    return static_cast<std::uint32_t>(std::clamp(std::ceil(*middle - 0.3), 1.0, 64.0));
}

// Divides `cpu` again among the shares, by raising the lowest costs to a common level.
void level_costs(std::vector<Share>& shares, double cpu, double width, std::vector<double>& costs,
                 const std::vector<double>& max_costs) {
    double high = 0;
    for (const Share& share : shares) {
        costs[share.request] -= share.cpu;
        high = std::max(high, max_costs[share.request]);
    }
    const auto at_level = [&](const Share& share, double level) {
        return std::clamp(std::min(level, max_costs[share.request]) - costs[share.request], 0.0,
                          width * share.room);
    };
    double low = 0;
    while (high - low > std::max(1e-3 * high, 100.0)) {
        const double middle = (low + high) / 2;
        double sum = 0;
        for (const Share& share : shares)
            sum += at_level(share, middle);
        (sum < cpu ? low : high) = middle;
    }
    for (Share& share : shares) {
        share.cpu = at_level(share, high);
        costs[share.request] += share.cpu;
    }
}

struct Spread {
    double mean = 0;
    double relative_variance = 0;
};

Spread spread_of(const std::vector<double>& costs, const std::vector<std::size_t>& indexes) {
    double sum = 0;
    double squares = 0;
    for (const std::size_t index : indexes) {
        sum += costs[index];
        squares += costs[index] * costs[index];
    }
    const auto count = static_cast<double>(indexes.size());
    return sum > 0 ? Spread{sum / count, count * squares / (sum * sum) - 1} : Spread();
}

// A run of requests that all cost far more than usual shared its periods with something else, such
// as a garbage collection. This takes that work out of their costs, and returns it.
std::vector<Job> take_peaks(const Activity& activity, const std::vector<std::size_t>& delayed,
                            Spread seen, std::vector<double>& costs) {
    constexpr std::size_t min_run = 3;
    constexpr double min_excess = 0.3;
    // Threads that run together slow each other down, so every cost in a backlog can be higher.
    std::vector<double> sorted{seen.mean};
    for (const std::size_t index : delayed)
        sorted.push_back(costs[index]);
    std::ranges::sort(sorted);
    const double usual = std::max(seen.mean, sorted[sorted.size() / 2]);
    std::vector<Job> peaks;
    for (std::size_t first = 0, end = 0; first < delayed.size(); first = std::max(end, first + 1)) {
        double excess = 0;
        for (end = first; end < delayed.size() && costs[delayed[end]] > usual &&
                          (end == first || activity.requests[delayed[end]].start <
                                               activity.requests[delayed[end - 1]].end);
             ++end)
            excess += costs[delayed[end]] - usual;
        const auto count = static_cast<double>(end - first);
        if (end - first < min_run ||
            excess <
                usual * std::max(std::sqrt(seen.relative_variance * count), min_excess * count))
            continue;
        for (std::size_t i = first; i < end; ++i)
            costs[delayed[i]] = usual;
        peaks.push_back({activity.requests[delayed[first]].start, Duration(std::llround(excess))});
    }
    return peaks;
}

// Each block of requests keeps its total.
void restore_spread(const std::vector<std::size_t>& calm, const std::vector<std::size_t>& delayed,
                    Spread seen, std::vector<double>& costs) {
    const double missing = seen.relative_variance - spread_of(costs, delayed).relative_variance;
    if (missing <= 0)
        return;
    const double strength = std::sqrt(missing / seen.relative_variance);
    for (std::size_t first = 0; first < delayed.size(); first += block) {
        const std::size_t end = std::min(first + block, delayed.size());
        double before = 0;
        double after = 0;
        for (std::size_t i = first; i < end; ++i) {
            before += costs[delayed[i]];
            after += costs[delayed[i]] *=
                1 + strength * (costs[calm[i % calm.size()]] / seen.mean - 1);
        }
        for (std::size_t i = first; i < end && after > 0; ++i)
            costs[delayed[i]] *= before / after;
    }
}

// In a backlog, levelling gives light and heavy requests the same cost, which would hide the peaks
// under a higher limit. The requests that met no stall show how much costs really differ.
std::vector<Job> undo_levelling(const Activity& activity, std::vector<double>& costs) {
    const IntervalSum stalled(activity.stalls);
    std::vector<std::size_t> calm;
    std::vector<std::size_t> delayed;
    for (std::size_t i = 0; i < costs.size(); ++i) {
        const ServedRequest& request = activity.requests[i];
        (stalled.within({request.start, request.end}) > Duration() ? delayed : calm).push_back(i);
    }
    const Spread seen = spread_of(costs, calm);
    // A group that is nearly always behind has too few calm requests, and they are not typical.
    if (calm.size() < std::max(2 * block, costs.size() / 5) || seen.relative_variance <= 0)
        return {};
    std::vector<Job> peaks = take_peaks(activity, delayed, seen, costs);
    restore_spread(calm, delayed, seen, costs);
    return peaks;
}

} // namespace

RequestCosts request_costs(const Activity& activity, Duration tick) {
    constexpr int rounds = 8;
    const IntervalSum frozen(activity.freezes);
    std::vector<std::vector<Share>> shares = shares_by_reading(activity, frozen, tick);
    RequestCosts result{{}, {}, {}, {}, threads_per_request(activity, shares)};
    const double width = result.threads_per_request;

    std::vector<double> max_costs;
    max_costs.reserve(activity.requests.size());
    for (const ServedRequest& request : activity.requests)
        max_costs.push_back(width * to_double(frozen.outside({request.read, request.end})));
    std::vector<double> costs(max_costs.size());
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t i = 0; i < shares.size(); ++i)
            level_costs(shares[i], to_double(activity.readings[i].cpu), width, costs, max_costs);
    }

    for (const double cost : costs)
        result.by_request.emplace_back(std::llround(std::max(cost, 0.0)));
    result.peaks = undo_levelling(activity, costs);
    for (const double cost : costs)
        result.with_spread.emplace_back(std::llround(std::max(cost, 0.0)));
    for (std::size_t i = 0; i < shares.size(); ++i) {
        Duration left = activity.readings[i].cpu;
        for (const Share& share : shares[i])
            left -= Duration(std::llround(share.cpu));
        result.background.push_back(std::max(left, Duration()));
    }
    return result;
}

} // namespace ts
