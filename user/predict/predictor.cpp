#include "predict/predictor.hpp"

#include "analysis/summary/verdict.hpp"
#include "base/error.hpp"
#include "base/units.hpp"
#include "domain/cgroup_path.hpp"
#include "domain/limit.hpp"
#include "domain/merged_limits.hpp"
#include "domain/runtime_rules.hpp"
#include "predict/run_simulation.hpp"

#include <numeric>

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t max_threads = 1U << 16U;

// A trace can hold any values, but the simulator needs values that a kernel could have.
Limit within_bounds(Limit limit) {
    limit.period = std::clamp(limit.period, min_quota, max_period);
    if (limit.quota)
        limit.quota = std::clamp<Duration>(*limit.quota, min_quota, 1h);
    limit.burst = std::clamp(limit.burst, Duration(), limit.quota.value_or(Duration()));
    return limit;
}

Host within_bounds(Host host, const Demand& demand) {
    host.cpus = std::max(host.cpus, demand.cpus.empty() ? 1 : demand.cpus.back() + 1);
    host.slice = host.slice > Duration() ? std::clamp<Duration>(host.slice, 1us, 1s) : 5ms;
    host.tick = std::clamp<Duration>(host.tick, Duration(), 10ms);
    host.switches = false;
    host.requests = RequestSource::none;
    host.measures_waits = true;
    return host;
}

bool is_below(const Demand& inner, const Demand& outer) {
    return inner.identity.path != outer.identity.path &&
           is_within(inner.identity.path, outer.identity.path) && inner.start < outer.end &&
           outer.start < inner.end;
}

bool is_close(const GroupSummary& recorded, const GroupSummary& replayed) {
    const Duration stalled = recorded.stats.stalls.total;
    const double one_period =
        1.0 / static_cast<double>(std::max<std::uint64_t>(recorded.stats.periods, 2) - 1);
    return std::abs(recorded.stats.throttled_share() - replayed.stats.throttled_share()) <=
               std::max(replay_tolerance::throttled_share, one_period) &&
           std::chrono::abs(replayed.stats.stalls.total - stalled) <=
               std::max(scaled(stalled, replay_tolerance::stall_time),
                        scaled(recorded.observed, replay_tolerance::observed_share));
}

} // namespace

Predictor::Predictor(const TraceDemand& trace_demand, const Summary& recorded,
                     const GroupSummary& group)
    : recorded_(recorded), group_(group), demand_(trace_demand.groups.at(group.info.id)) {
    setup_.host = within_bounds(trace_demand.host, demand_);
    setup_.tick_phase = trace_demand.tick_phase;
    setup_.start = demand_.start;
    setup_.begin = std::min(std::max(demand_.start, trace_demand.begin), demand_.end - 1ns);
    setup_.end = std::max(demand_.end, demand_.start);
    setup_.unix_offset = trace_demand.unix_offset;
    // If threads shared some CPUs and never used the others, they were not allowed to use the
    // others.
    if (std::max(demand_.max_concurrent, group.stats.max_runnable) > demand_.cpus.size() + 1)
        setup_.cpus = demand_.cpus;
    add_related_groups(trace_demand);
}

void Predictor::add_group_setup(const Demand& demand, std::optional<std::size_t> parent,
                                bool with_jobs) {
    simulator::GroupSetup group_setup{demand.id, demand.identity,
                                      within_bounds(demand.first_limit)};
    for (const simulator::LimitChange& change : demand.changes)
        group_setup.changes.push_back({change.time, within_bounds(change.limit)});
    group_setup.refill_phase = demand.refill_phase.value_or(demand.start);
    group_setup.parent = parent;
    if (with_jobs) {
        const auto first =
            std::ranges::lower_bound(demand.jobs, setup_.start, {}, &simulator::Job::arrival);
        group_setup.jobs = {first, demand.jobs.end()};
        group_setup.threads = std::min(demand.threads, max_threads);
    }
    setup_.groups.push_back(std::move(group_setup));
}

// Adds the group, the limits above it, and the other groups that use the quota of those limits.
void Predictor::add_related_groups(const TraceDemand& trace_demand) {
    std::vector<const Demand*> chain{&demand_};
    for (const auto& [id, other] : trace_demand.groups) {
        if (other.limit().quota && is_below(demand_, other))
            chain.push_back(&other);
        else if (other.limit().quota && is_below(other, demand_) && caveats_.empty())
            caveats_.push_back(Caveat::limits_below);
    }
    std::ranges::sort(chain, {}, [](const Demand* one) { return one->identity.path.size(); });
    for (group_index_ = 0; group_index_ < chain.size(); ++group_index_)
        add_group_setup(*chain[group_index_],
                        group_index_ > 0 ? std::optional(group_index_ - 1) : std::nullopt,
                        chain[group_index_] == &demand_);
    group_index_ = chain.size() - 1;

    Duration replayed = demand_.work;
    std::vector<const Demand*> others;
    for (const auto& [id, other] : trace_demand.groups) {
        if (is_below(other, *chain.front()) && std::ranges::count(chain, &other) == 0 &&
            !is_below(other, demand_) && !is_below(demand_, other))
            others.push_back(&other);
    }
    for (const Demand* other : others) {
        if (std::ranges::any_of(others, [&](const Demand* one) { return is_below(*other, *one); }))
            continue;
        const auto above =
            std::ranges::count_if(chain, [&](const Demand* one) { return is_below(*other, *one); });
        add_group_setup(*other, static_cast<std::size_t>(above - 1), true);
        replayed += other->work;
    }
    if (chain.front()->work > scaled(replayed, 1.1) + 10ms)
        caveats_.push_back(Caveat::unseen_neighbours);
}

void Predictor::run(const simulator::Setup& setup, Prediction& prediction) const {
    Summary& summary = prediction.summary = run_simulation(setup);
    for (GroupSummary& group : summary.groups) {
        if (group.latency_stats)
            group.latency_stats->is_of_cpu_bursts = true;
    }
    summary.lost = recorded_.lost;
    summary.truncated = recorded_.truncated;
    std::erase_if(summary.groups, [&](const GroupSummary& group) {
        return !is_within(demand_.identity.path, group.info.identity.path);
    });
    std::stable_partition(summary.groups.begin(), summary.groups.end(),
                          [&](const GroupSummary& group) { return group.info.id == demand_.id; });
    for (const GroupSummary& above : std::span(summary.groups).subspan(1)) {
        if (above.stats.stalls.lengths.count() > 0)
            prediction.effects.stalling_ancestors.push_back(above.info.identity);
    }
}

Forecast Predictor::check() const {
    Forecast forecast{group_, {{within_bounds(demand_.limit()), demand_.threads}, {}, {}},
                      false,  caveats_,
                      {},     {},
                      {}};
    run(setup_, forecast.replay);
    forecast.replay_is_close = is_close(group_, forecast.replay.group());

    const Verdict verdict = verdict_of(group_, recorded_.complete());
    const bool stalled_sometimes =
        verdict != Verdict::saturated && group_.stats.stalls.lengths.count() > 0;
    const std::pair<bool, Caveat> reasons[] = {
        {verdict == Verdict::saturated, Caveat::saturated},
        {stalled_sometimes, Caveat::closed_loop},
        // Under 1% of the jobs cannot change the 99th percentile.
        {stalled_sometimes && 100 * demand_.estimated_arrivals > demand_.jobs.size(),
         Caveat::unseen_arrivals},
        {demand_.source == DemandSource::grants, Caveat::no_switches},
        {demand_.source == DemandSource::usage_samples, Caveat::no_limit},
        {verdict == Verdict::contended, Caveat::contended},
        {group_.stats.limit_changed, Caveat::limit_changed},
        {!recorded_.complete(), Caveat::incomplete}};
    for (const auto& [applies, caveat] : reasons) {
        if (applies)
            forecast.caveats.push_back(caveat);
    }
    std::ranges::sort(forecast.caveats);
    return forecast;
}

Limit Predictor::limit_after(const Change& change) const {
    const Limit now = within_bounds(demand_.limit());
    const Duration period = change.period.value_or(now.period);
    const std::optional<std::int64_t> millicores = change.millicores.value_or(
        now.quota ? std::optional(static_cast<std::int64_t>(millicores_of(*now.quota, now.period)))
                  : std::nullopt);
    if (!millicores) {
        if (!change.millicores && (change.period || change.burst))
            throw Error(ExitStatus::usage,
                        "the group has no limit, so --period and --burst need --limit too");
        return {{}, period, {}};
    }
    Limit limit = make_limit(*millicores, period, change.burst.value_or(Duration()));
    if (!change.millicores && period == now.period)
        limit.quota = now.quota;
    if (!change.burst)
        limit.burst = std::min(now.burst, limit.quota.value_or(Duration()));
    return limit;
}

// A pod's limit is the sum of its containers' limits. It has no limit unless they all have one.
void Predictor::adjust_pod_limit(simulator::Setup& setup, Prediction& prediction) const {
    const Limit before = within_bounds(demand_.limit());
    const Limit& after = prediction.setting.limit;
    const std::string_view pod_key = pod_key_of(demand_.identity);
    for (std::size_t index = 0; index < setup.groups.size() && !pod_key.empty(); ++index) {
        simulator::GroupSetup& group_setup = setup.groups[index];
        Limit& limit = group_setup.limit;
        if (index == group_index_ || pod_key_of(group_setup.identity) != pod_key || !limit.quota ||
            !before.quota || after == before)
            continue;
        // A kubelet uses the same period for all its pods and containers.
        limit.quota = scaled(*limit.quota, ratio(after.period, limit.period));
        limit.period = after.period;
        if (index < group_index_) {
            const Duration others =
                *limit.quota - scaled(*before.quota, ratio(after.period, before.period));
            limit.quota = after.quota ? std::optional(others + *after.quota) : std::nullopt;
            limit.burst += after.burst - before.burst;
        }
        limit = within_bounds(limit);
        if (index < group_index_ && group_setup.identity.label("container_id").empty())
            prediction.effects.pod_limit = limit;
    }
    const auto size = [](const Limit& limit) {
        return limit.quota ? millicores_of(*limit.quota, limit.period) : UINT64_MAX;
    };
    prediction.effects.ends_guaranteed =
        demand_.identity.label("qos") == "Guaranteed" && size(after) != size(before);
}

void Predictor::resize_pool(simulator::Setup& setup, const Change& change,
                            Prediction& prediction) const {
    std::int64_t threads = change.threads.value_or(demand_.threads);
    for (const LanguageRuntime& runtime : demand_.identity.runtimes) {
        if (change.threads || !change.millicores || !runtime.follows_limit || !runtime.threads)
            continue;
        const std::uint32_t after =
            threads_under(runtime, prediction.setting.limit, setup.host.cgroup_version);
        threads += std::int64_t{after} - *runtime.threads;
        if (after != runtime.threads) {
            LanguageRuntime& resized = prediction.effects.resized.emplace(runtime);
            resized.threads = after;
        }
    }
    simulator::GroupSetup& group_setup = setup.groups[group_index_];
    const std::uint32_t recorded = group_setup.threads;
    group_setup.threads =
        static_cast<std::uint32_t>(std::clamp<std::int64_t>(threads, 1, max_threads));
    group_setup.use_job_cpus = group_setup.threads == recorded;
    if (group_setup.threads > recorded && demand_.can_divide) {
        // Choose a number of pieces that divides evenly among the threads, if a small number does.
        group_setup.pieces = std::min(group_setup.threads / std::gcd(group_setup.threads, recorded),
                                      4 * (group_setup.threads / recorded + 1));
        prediction.effects.divides_work = true;
    }
    prediction.setting.threads = group_setup.threads;
}

Prediction Predictor::predict(const Change& change) const {
    Prediction prediction{{limit_after(change), 0}, {}, {}};
    simulator::Setup setup = setup_;
    for (simulator::GroupSetup& group_setup : setup.groups) {
        group_setup.limit =
            group_setup.changes.empty() ? group_setup.limit : group_setup.changes.back().limit;
        group_setup.changes.clear();
    }
    setup.groups[group_index_].limit = prediction.setting.limit;
    adjust_pod_limit(setup, prediction);
    resize_pool(setup, change, prediction);
    run(setup, prediction);
    return prediction;
}

// Each CPU may use the whole period, hold one more slice, and overrun by one tick.
std::int64_t Predictor::max_millicores(Duration period) const {
    const Host& host = setup_.host;
    return static_cast<std::int64_t>(
        millicores_of((period + host.slice + host.tick) * host.cpus, period));
}

} // namespace ts
