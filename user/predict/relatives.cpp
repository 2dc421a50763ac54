#include "predict/relatives.hpp"

#include "base/units.hpp"
#include "domain/cgroup_path.hpp"
#include "domain/limit.hpp"
#include "domain/merged_limits.hpp"
#include "predict/model/burst_jobs.hpp"
#include "predict/model/threads.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

// Under a limit on all of a node's pods, each of hundreds of groups would slow every replay.
constexpr std::size_t max_neighbours = 8;

bool is_below(const Demand& inner, const Demand& outer) {
    return inner.identity.path != outer.identity.path &&
           is_within(inner.identity.path, outer.identity.path) &&
           overlap_of(inner.time, outer.time) > Duration();
}

bool is_pod(const Identity& identity) {
    return !identity.label("pod_uid").empty() && identity.label("container_id").empty();
}

// A neighbour's own sample stands in if the times of the part were not kept for it.
JobList jobs_beside(const Demand& neighbour, const Part& part, std::uint32_t threads) {
    std::vector<Interval> intervals;
    for (const SampledInterval& one : neighbour.sample)
        intervals.push_back(one.time);
    const Packed packed =
        pack(neighbour, intervals.size() > 1 ? intervals : part.intervals, part.packed.time.start);
    return BurstJobs(packed, threads).likely();
}

} // namespace

Limit within_bounds(Limit limit) {
    limit.period = std::clamp(limit.period, min_quota, max_period);
    if (limit.quota)
        limit.quota = std::clamp<Duration>(*limit.quota, min_quota, 1h);
    limit.burst = std::clamp(limit.burst, Duration(), limit.quota.value_or(Duration()));
    return limit;
}

Relatives::Relatives(const TraceDemand& trace_demand, const Demand& demand, const Model& model)
    : demand_(demand), model_(model) {
    for (const auto& [id, other] : trace_demand.groups) {
        if (other.limit().quota && is_below(demand_, other))
            ancestors_.push_back(&other);
        has_limits_below_ |= other.limit().quota && is_below(other, demand_);
    }
    std::ranges::sort(ancestors_, {}, [](const Demand* one) { return one->identity.path.size(); });
    if (!ancestors_.empty())
        add_neighbours(trace_demand);
    pod_limit_ = find_pod_limit(trace_demand);
}

void Relatives::add_neighbours(const TraceDemand& trace_demand) {
    std::vector<const Demand*> others;
    for (const auto& [id, other] : trace_demand.groups) {
        if (&other != &demand_ && is_below(other, *ancestors_.front()) &&
            !is_below(other, demand_) && !is_below(demand_, other))
            others.push_back(&other);
    }
    std::ranges::stable_sort(others, std::greater(), &Demand::work);
    Duration replayed = demand_.work;
    for (const Demand* other : others) {
        if (neighbours_.size() == max_neighbours)
            break;
        if (std::ranges::any_of(others, [&](const Demand* one) { return is_below(*other, *one); }))
            continue;
        const auto above = std::ranges::count_if(
            ancestors_, [&](const Demand* one) { return is_below(*other, *one); });
        Neighbour neighbour{
            other, static_cast<std::size_t>(above - 1), pool_size(*other, nullptr), {}};
        for (const Part& part : model_.parts)
            neighbour.jobs_by_part.push_back(jobs_beside(*other, part, neighbour.threads));
        neighbours_.push_back(std::move(neighbour));
        replayed += other->work;
    }
    has_unseen_neighbours_ = ancestors_.front()->work > scaled(replayed, 1.1) + 10ms;
}

// The kubelet gives a pod the sum of its containers' limits, unless the pod has a limit of its own.
// A container that has no limit in the spec then gets the pod's.
PodLimit Relatives::find_pod_limit(const TraceDemand& trace_demand) const {
    const auto above =
        std::ranges::find_if(ancestors_, [](const Demand* one) { return is_pod(one->identity); });
    const Demand* pod = above != ancestors_.end()  ? *above
                        : is_pod(demand_.identity) ? &demand_
                                                   : nullptr;
    if (pod == nullptr)
        return PodLimit::none;
    std::map<std::string_view, double> containers;
    Duration work{};
    for (const auto& [id, other] : trace_demand.groups) {
        if (is_below(other, *pod) && other.limit().quota && other.time.end >= demand_.time.end &&
            containers.emplace(other.identity.label("container_id"), allowed_cpus(other.limit()))
                .second)
            work += other.work;
    }
    double sum = 0;
    for (const auto& [id, cpus] : containers)
        sum += cpus;
    // The systemd driver rounds each limit up to 10 millicores.
    const double rounding = 0.01 * static_cast<double>(containers.size()) + 1e-6;
    if (allowed_cpus(pod->limit()) > sum + rounding)
        return PodLimit::unknown;
    const bool has_unseen_container = pod->work > scaled(work, 1.1) + 100ms &&
                                      pod->time.start >= demand_.time.start && pod != &demand_;
    return allowed_cpus(pod->limit()) < sum - rounding || has_unseen_container ? PodLimit::own
                                                                               : PodLimit::sum;
}

simulator::GroupSetup Relatives::setup_of(const Demand& demand, const Part& part) const {
    // Only the predicted group's changes are moved along with its sample.
    simulator::GroupSetup setup{demand.id, demand.identity, within_bounds(demand.limit())};
    if (&demand == &demand_ || part.intervals.size() == 1) {
        const bool is_own = &demand == &demand_;
        const Packed other = is_own || demand.changes.empty()
                                 ? Packed{{}, {}, demand.limit(), {}}
                                 : pack(demand, part.intervals, part.packed.time.start);
        const Packed& packed = is_own ? part.packed : other;
        setup.limit = within_bounds(packed.first_limit);
        for (const simulator::LimitChange& change : packed.changes)
            setup.changes.push_back({change.time, within_bounds(change.limit)});
    }
    setup.refill_phase = demand.refill_phase.value_or(demand.time.start);
    return setup;
}

std::vector<simulator::GroupSetup> Relatives::groups_in(std::size_t part) const {
    std::vector<simulator::GroupSetup> groups;
    for (std::size_t i = 0; i <= ancestors_.size(); ++i) {
        groups.push_back(
            setup_of(i < ancestors_.size() ? *ancestors_[i] : demand_, model_.parts[part]));
        groups.back().parent = i > 0 ? std::optional(i - 1) : std::nullopt;
    }
    for (const Neighbour& neighbour : neighbours_) {
        simulator::GroupSetup& setup =
            groups.emplace_back(setup_of(*neighbour.demand, model_.parts[part]));
        setup.parent = neighbour.parent;
        setup.jobs = neighbour.jobs_by_part[part].jobs;
        setup.threads = neighbour.threads;
    }
    return groups;
}

void Relatives::follow(std::vector<simulator::GroupSetup>& groups, const Limit& after,
                       bool raises_pod, SideEffects& effects) const {
    for (std::size_t index = 0; index < groups.size(); ++index) {
        const Demand& demand = index < own_index() ? *ancestors_[index]
                               : index == own_index()
                                   ? demand_
                                   : *neighbours_[index - own_index() - 1].demand;
        groups[index].limit = index == own_index() ? after : within_bounds(demand.limit());
        groups[index].changes.clear();
    }
    const Limit before = within_bounds(demand_.limit());
    const std::string_view pod_key = pod_key_of(demand_.identity);
    effects.pod_limit_source = pod_limit_;
    effects.bursts_above.clear();
    effects.ends_guaranteed = demand_.identity.label("qos") == "Guaranteed" &&
                              format_limit_size(after) != format_limit_size(before);
    if (pod_key.empty() || !before.quota || after == before)
        return;
    for (std::size_t index = 0; index < groups.size(); ++index) {
        Limit& limit = groups[index].limit;
        const Identity& identity = groups[index].identity;
        if (index == own_index() || pod_key_of(identity) != pod_key || !limit.quota)
            continue;
        // A kubelet uses the same period for all its pods and containers.
        limit.quota = scaled(*limit.quota, ratio(after.period, limit.period));
        limit.period = after.period;
        const Duration old_quota = scaled(*before.quota, ratio(after.period, before.period));
        const bool is_fixed = is_pod(identity) && pod_limit_ == PodLimit::own &&
                              (!raises_pod || after.quota.value_or(Duration::max()) < old_quota);
        if (index < own_index()) {
            if (!is_fixed)
                limit.quota = after.quota ? std::optional(*limit.quota - old_quota + *after.quota)
                                          : std::nullopt;
            limit.burst += after.burst - before.burst;
        }
        limit = within_bounds(limit);
        if (is_pod(identity) && !is_fixed && format_limit_size(after) != format_limit_size(before))
            effects.pod_limit = limit;
        if (index < own_index() && after.burst != before.burst)
            effects.bursts_above.emplace_back(identity.path, limit.burst);
    }
}

} // namespace ts
