#include "predict/calibration.hpp"

#include "base/units.hpp"

namespace ts {
namespace {

constexpr double max_work_change = 0.1;
constexpr double max_disorder = 0.7;
constexpr double usual_disorder = 0.2;
// With this many stalls, or requests that met one, the trace and the default have the same weight.
constexpr double stalls_for_half_weight = 10;
constexpr double requests_for_half_weight = 30;

// Adding the same amount to both times keeps a small difference from being a large factor.
double factor(Duration recorded, Duration replayed, Duration noise) {
    return ratio(recorded + noise, replayed + noise);
}

double stall_factor(const GroupSummary& recorded, const GroupSummary& replayed) {
    return factor(recorded.stats.stalls.total, replayed.stats.stalls.total,
                  scaled(recorded.observed, replay_tolerance::observed_share) + Duration(1));
}

double latency_factor(const GroupSummary& recorded, const GroupSummary& replayed,
                      unsigned percent) {
    if (!replayed.latency_stats || !recorded.stats.requests.has_latency())
        return 1;
    return factor(recorded.stats.requests.latency.time_at(percent),
                  replayed.latency_stats->latency.time_at(percent),
                  replay_tolerance::latency_difference);
}

// Returns the value between the bounds at which `error`, which falls as the value rises, is 1. If
// it is close to 1 at `usual`, or the value hardly changes it, this returns `usual`.
double fit(double low, double usual, double high, const std::function<double(double)>& error) {
    constexpr double tolerance = 0.02;
    const double at_usual = std::log(error(usual));
    if (std::abs(at_usual) < tolerance)
        return usual;
    const double bound = at_usual > 0 ? high : low;
    const double at_bound = std::log(error(bound));
    if (std::abs(at_bound - at_usual) < std::abs(at_usual) / 4 ||
        (at_bound - at_usual) * at_usual > 0)
        return usual;
    return usual + (bound - usual) * std::min(at_usual / (at_usual - at_bound), 1.0);
}

double blend(double usual, double fitted, std::uint64_t evidence, double half_weight) {
    const auto count = static_cast<double>(evidence);
    return usual + (fitted - usual) * count / (count + half_weight);
}

// Returns the difference in throttled periods, as a share of all the periods that the time holds.
double throttled_difference(const GroupSummary& recorded, const GroupSummary& replayed) {
    const double difference = static_cast<double>(recorded.stats.throttled_periods) -
                              static_cast<double>(replayed.stats.throttled_periods);
    return std::abs(difference) * ratio(recorded.info.limit.period, recorded.observed);
}

bool is_close(const GroupSummary& recorded, const GroupSummary& replayed, double latency_error) {
    const Duration stalled = recorded.stats.stalls.total;
    const double one_period = ratio(recorded.info.limit.period, recorded.observed);
    return throttled_difference(recorded, replayed) <=
               std::max(replay_tolerance::throttled_share, 1.01 * one_period) &&
           std::chrono::abs(replayed.stats.stalls.total - stalled) <=
               std::max(scaled(stalled, replay_tolerance::stall_time),
                        scaled(recorded.observed, replay_tolerance::observed_share)) &&
           std::max(latency_error, 1 / latency_error) <= replay_tolerance::latency_factor;
}

} // namespace

Calibration calibrate(const GroupSummary& recorded, bool has_requests,
                      const std::function<GroupSummary(const Calibration&)>& replay) {
    Calibration result{1, has_requests ? usual_disorder : 0};
    const double work_scale = fit(1 - max_work_change, 1, 1 + max_work_change, [&](double scale) {
        return stall_factor(recorded, replay({scale, result.disorder}));
    });
    result.work_scale =
        blend(1, work_scale, recorded.stats.stalls.lengths.count(), stalls_for_half_weight);
    if (has_requests) {
        const double disorder = fit(0, usual_disorder, max_disorder, [&](double value) {
            return latency_factor(recorded, replay({result.work_scale, value}), 99);
        });
        result.disorder = blend(usual_disorder, disorder, recorded.stats.requests.affected.count(),
                                requests_for_half_weight);
    }
    const GroupSummary replayed = replay(result);
    result.stall_error = stall_factor(recorded, replayed);
    result.latency_error = has_requests ? latency_factor(recorded, replayed, 99) : 1;
    result.is_close = is_close(recorded, replayed, result.latency_error);
    return result;
}

double replay_misfit(const GroupSummary& recorded, const GroupSummary& replayed) {
    return std::abs(std::log(stall_factor(recorded, replayed))) +
           std::abs(std::log(latency_factor(recorded, replayed, 50))) / 4;
}

} // namespace ts
