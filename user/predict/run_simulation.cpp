#include "predict/run_simulation.hpp"

#include "analysis/detect/analyzer.hpp"
#include "analysis/detect/listener_fan_out.hpp"
#include "analysis/summary/aggregator.hpp"
#include "base/units.hpp"
#include "event_fan_out.hpp"
#include "simulator/simulation.hpp"

#include <array>

namespace ts {
namespace {

using namespace std::chrono_literals;

// Returns evenly spaced quantiles. A logistic distribution is close to a normal one, and has a
// simple formula. Its ends are cut off, because a queue is never that unfair.
std::array<double, 61> disorder_factors(double disorder) {
    std::array<double, 61> factors{};
    double sum = 0;
    for (std::size_t i = 0; i < factors.size(); ++i) {
        const double share = (static_cast<double>(i) + 1.5) / (factors.size() + 2);
        sum += factors[i] = std::pow(share / (1 - share), disorder / 1.7);
    }
    for (double& factor : factors)
        factor *= (1 + disorder) * factors.size() / sum;
    return factors;
}

void add_once(Summary& total, const Summary& more) {
    total.duration += more.duration;
    for (const GroupSummary& group : more.groups) {
        const auto known = std::ranges::find_if(
            total.groups, [&](const GroupSummary& one) { return one.info.id == group.info.id; });
        if (known == total.groups.end()) {
            total.groups.push_back(group);
            continue;
        }
        known->observed += group.observed;
        known->stats.merge(group.stats);
        if (std::optional<LatencyStats>& jobs = known->latency_stats; jobs && group.latency_stats)
            jobs->merge(*group.latency_stats);
        else if (group.latency_stats)
            jobs = group.latency_stats;
        for (std::size_t i = 0;
             i < std::min(known->merged_limits.size(), group.merged_limits.size()); ++i) {
            known->merged_limits[i].periods += group.merged_limits[i].periods;
            known->merged_limits[i].throttled_periods += group.merged_limits[i].throttled_periods;
            known->merged_limits[i].kernel_time += group.merged_limits[i].kernel_time;
        }
    }
}

} // namespace

void add_simulation(Summary& total, Summary more, std::uint64_t weight) {
    if (total.groups.empty())
        total = more;
    else
        add_once(total, more);
    // The worst stalls and episodes are single events, which must not be listed again.
    for (GroupSummary& group : more.groups) {
        group.stats.worst_stalls.clear();
        group.stats.worst_episodes.clear();
    }
    for (std::uint64_t left = weight - 1; left > 0; left /= 2) {
        if (left % 2 == 1)
            add_once(total, more);
        add_once(more, Summary(more));
    }
}

Summary run_simulation(const simulator::Setup& setup, EventSink* extra_sink,
                       Listener* extra_listener, const Scoring& scoring) {
    Aggregator aggregator;
    ListenerFanOut listeners{&aggregator, extra_listener};
    Analyzer analyzer(listeners.simplest());
    EventFanOut both({&analyzer, extra_sink});
    std::map<GroupId, LatencyStats> latency_by_group;
    for (const simulator::GroupSetup& group_setup : setup.groups) {
        if (group_setup.threads > 0)
            latency_by_group[group_setup.id].source = scoring.source;
    }
    const auto factors = disorder_factors(scoring.disorder);
    simulator::simulate(
        setup, extra_sink != nullptr ? static_cast<EventSink&>(both) : analyzer,
        [&](const simulator::JobResult& job) {
            LatencyStats& latency_stats = latency_by_group[job.group];
            const auto count = static_cast<std::uint64_t>(
                scoring.weighs_by_cpu_time ? (job.done + job.left) / 10us + 1 : 1);
            const auto add = [&](Percentiles& values, Duration value) {
                const Duration result = scaled(std::max(value, Duration()), scoring.latency_scale);
                values.add(static_cast<std::uint64_t>(result.count()), count);
            };
            const Duration latency =
                job.latency +
                scaled(job.queued, factors[latency_stats.count * 37 % factors.size()] - 1);
            add(latency_stats.latency, latency + job.left);
            add(latency_stats.delay, latency - job.done - job.paused);
            ++latency_stats.count;
            latency_stats.unfinished += job.left > Duration() ? 1 : 0;
            latency_stats.backlog += job.left;
        });
    Summary summary = aggregator.take_total();
    for (GroupSummary& group : summary.groups) {
        if (const auto found = latency_by_group.find(group.info.id);
            found != latency_by_group.end())
            group.latency_stats = std::move(found->second);
    }
    return summary;
}

} // namespace ts
