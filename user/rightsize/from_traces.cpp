#include "rightsize/from_traces.hpp"

#include "analysis/summary/comparison.hpp"
#include "base/units.hpp"
#include "domain/pods/requests.hpp"

namespace ts::rightsize {
namespace {

using namespace std::chrono_literals;

Estimate estimate_of(const Prediction& prediction) {
    return {prediction.setting.limit,
            ratio(prediction.group().stats.stalls.total, prediction.summary.duration),
            prediction.range.stalled_share, prediction.setting.threads};
}

void add_choice(Workload& workload, const Choice& choice) {
    if (!choice.result)
        return;
    const Prediction& prediction = choice.result->prediction;
    workload.owner.has_pod_limit |= prediction.effects.pod_limit_source == PodLimit::own;
    if (choice.fix == Fix::raise_startup_limit)
        workload.for_startup = estimate_of(prediction);
    // The other choices of a group that is hurt are not limits that meet the goal.
    else if (!workload.smallest && choice.fix != Fix::keep)
        workload.smallest = estimate_of(prediction);
}

void add_forecast(Workload& workload, const Forecast& forecast) {
    workload.hides_demand = forecast.has(Caveat::saturated);
    for (const Prediction& prediction : forecast.predictions) {
        if (prediction.phase != PhaseKind::startup || !prediction.time_to_finish)
            continue;
        const Duration usage = prediction.group().stats.usage;
        workload.startup = {ratio(usage, 1s),
                            std::max(0.01, ratio(usage, *prediction.time_to_finish))};
    }
}

Workload figures_of(const Summary& summary, const GroupSummary& group,
                    const Assessment& assessment) {
    Workload workload;
    workload.name = workload_or_name(group.info.identity);
    workload.identity = group.info.identity;
    workload.cgroup_version = summary.host.cgroup_version;
    workload.limit = group.info.limit;
    workload.request = request_in(group.info.identity);
    workload.observed = group.observed;
    workload.is_complete = summary.complete();
    workload.mean_cores = ratio(group.stats.usage, group.observed);
    if (group.stats.rates.count() > 0)
        workload.peak_cores = static_cast<double>(group.stats.rates.max()) / 1000;
    workload.worst = {ratio(group.stats.stalls.total, group.observed), group.info.identity.name,
                      summary.wall_start};
    if (assessment.forecast)
        add_forecast(workload, *assessment.forecast);
    const Recommendation recommendation =
        assessment.recommendation.value_or(Recommendation{{Fix::trace_again}});
    workload.fix = recommendation.choice.fix;
    workload.is_checked = recommendation.is_checked;
    add_choice(workload, recommendation.choice);
    for (const Choice& other : recommendation.alternatives)
        add_choice(workload, other);
    // No other limit was found, so the group needs the one that it has.
    if (!workload.smallest && workload.fix != Fix::trace_again && group.stats.usage > Duration())
        workload.smallest = {
            workload.limit, workload.worst->share, {workload.worst->share, workload.worst->share}};
    return workload;
}

void keep_larger(std::optional<Estimate>& kept, const std::optional<Estimate>& other) {
    const auto size = [](const Estimate& one) {
        return std::pair(millicores_in(one.limit).value_or(INT64_MAX), one.stalled_share);
    };
    if (other && (!kept || size(*other) > size(*kept)))
        kept = other;
}

// The most urgent finding of any replica counts for the workload.
int urgency_of(Fix fix) {
    constexpr Fix order[] = {
        Fix::trace_again,         Fix::keep,        Fix::add_cpus,    Fix::raise_request,
        Fix::raise_startup_limit, Fix::raise_limit, Fix::remove_limit};
    return static_cast<int>(std::ranges::find(order, fix) - std::begin(order));
}

} // namespace

void TraceWorkloads::add(const Summary& summary, const GroupSummary& group,
                         const Assessment& assessment) {
    Workload figures = figures_of(summary, group, assessment);
    const WallTime end = summary.wall_start + summary.duration;
    std::vector<Replica>& replicas = replicas_[figures.name];
    replicas.push_back(
        {std::move(figures), summary.host.name, end - group.observed, end, group.removed});
}

// The latest trace shows today's settings. Older ones with another limit still show the demand.
Workload TraceWorkloads::combine(const std::vector<Replica>& replicas) {
    const Replica& latest = *std::ranges::max_element(replicas, {}, [](const Replica& one) {
        return std::tuple(one.end, !one.was_removed, one.figures.observed);
    });
    Workload all = latest.figures;
    all.observed = {};
    all.mean_cores = 0;
    std::set<std::pair<std::string, std::string>> running;
    std::vector<std::pair<WallTime, WallTime>> times;
    for (const Replica& replica : replicas) {
        const Workload& one = replica.figures;
        times.emplace_back(replica.start, replica.end);
        all.observed += one.observed;
        all.mean_cores += one.mean_cores * ratio(one.observed, 1s);
        all.is_complete &= one.is_complete;
        all.owner.has_pod_limit |= one.owner.has_pod_limit;
        all.peak_cores = std::max(all.peak_cores, one.peak_cores);
        if (one.startup && one.startup->cpu_seconds > (all.startup ? all.startup->cpu_seconds : 0))
            all.startup = one.startup;
        if (one.fix != Fix::trace_again)
            all.busiest_cores = std::max(all.busiest_cores, one.mean_cores);
        all.has_other_limits |= one.limit != all.limit;
        // What was predicted from a limit that hid the demand is mostly a guess.
        all.hid_demand_earlier |= one.limit != all.limit && one.hides_demand;
        if (one.limit == all.limit || !one.hides_demand)
            keep_larger(all.smallest, one.smallest);
        if (one.limit != all.limit) {
            all.stalled_with_other_limits =
                std::max(all.stalled_with_other_limits, one.worst ? one.worst->share : 0);
            continue;
        }
        // A pod in a much older trace has probably been replaced.
        if (!replica.was_removed && latest.end - replica.end < 1h)
            running.emplace(replica.node, one.identity.name);
        keep_larger(all.for_startup, one.for_startup);
        all.hides_demand |= one.hides_demand;
        if (one.worst && all.worst && one.worst->share > all.worst->share)
            all.worst = one.worst;
        if (one.fix == all.fix)
            all.is_checked &= one.is_checked;
        if (urgency_of(one.fix) > urgency_of(all.fix))
            std::tie(all.fix, all.is_checked) = std::tie(one.fix, one.is_checked);
    }
    all.mean_cores /= std::max(ratio(all.observed, 1s), 1e-9);
    all.replicas = static_cast<std::uint32_t>(running.size());
    std::ranges::sort(times);
    for (WallTime reached = times.front().first; const auto& [start, end] : times) {
        all.covered += std::max(end - std::max(start, reached), Duration());
        reached = std::max(reached, end);
    }
    return all;
}

std::vector<Workload> TraceWorkloads::workloads() const {
    std::vector<Workload> all;
    all.reserve(replicas_.size());
    for (const auto& [name, replicas] : replicas_)
        all.push_back(combine(replicas));
    return all;
}

} // namespace ts::rightsize
