#include "rightsize/plan.hpp"

#include "domain/limit.hpp"
#include "domain/runtime_rules.hpp"
#include "rightsize/goals.hpp"

#include <cmath>

namespace ts::rightsize {
namespace {

constexpr double request_margin = 1.15;
constexpr double request_tolerance = 1.05; // A usage may be this far above the CPU request.
constexpr std::int64_t whole_core = 1000;
// A lower limit may slow the start-up by the larger of these.
constexpr double startup_slowdown = 1.1;
constexpr double startup_seconds = 1;

// Each change restarts the pods, which a small gain is not worth.
bool is_well_below(std::int64_t value, std::int64_t today) {
    return value * 5 <= today * 4 && today - value >= 20;
}

std::int64_t rounded_up(double cores) {
    return round_limit_up(static_cast<std::int64_t>(std::ceil(1000 * std::min(cores, 1e6) - 1e-6)));
}

class Sizer {
public:
    Sizer(Sizing& sizing, const Policy& policy)
        : sizing_(sizing), workload_(sizing.workload), policy_(policy),
          today_(millicores_in(workload_.limit)),
          keeps_class_(workload_.is_guaranteed() && today_ && !policy.allows_burstable) {}

    void run() {
        sizing_.has_enough_data = workload_.covered >= policy_.min_data && workload_.is_complete &&
                                  workload_.fix != Fix::trace_again;
        sizing_.limit = workload_.limit;
        sizing_.request = sizing_.request_before = likely_request(workload_);
        choose_limit();
        if (workload_.is_in_kubernetes())
            choose_request();
        choose_section();
        add_side_effects();
    }

private:
    [[nodiscard]] std::int64_t needed_request() const {
        // An autoscaler adds replicas as soon as the usage is above its target.
        const std::optional<Autoscaler>& autoscaler = workload_.owner.autoscaler;
        const double factor = autoscaler ? 1 / autoscaler->utilization : 0;
        return rounded_up(workload_.busiest_cores * std::max(request_margin, factor));
    }

    // A usage that a limit or a lack of CPUs has held down says nothing about what is enough.
    [[nodiscard]] bool may_lower() const {
        return sizing_.has_enough_data && !workload_.hides_demand &&
               !workload_.hid_demand_earlier && !workload_.is_stalled_from_above &&
               !waits_for_cpu();
    }

    [[nodiscard]] bool waits_for_cpu() const {
        return workload_.fix == Fix::raise_request || workload_.fix == Fix::add_cpus;
    }

    // Under a limit below its target, an autoscaler would never add a replica.
    [[nodiscard]] std::int64_t least_for_autoscaler() const {
        const std::optional<Autoscaler>& autoscaler = workload_.owner.autoscaler;
        const auto request = static_cast<double>(request_for_usage().value_or(0)) / 1000;
        return autoscaler ? rounded_up(request * autoscaler->utilization * request_margin) : 0;
    }

    [[nodiscard]] std::int64_t least_for_startup() const {
        const std::optional<sizing::Startup>& startup = workload_.startup;
        if (!startup || startup->cpu_seconds <= 0)
            return 0;
        const double now =
            startup->seconds_under(today_ ? allowed_cpus(workload_.limit) : INFINITY);
        const std::int64_t least = rounded_up(
            startup->cpu_seconds / std::max(now * startup_slowdown, now + startup_seconds));
        return std::min(least, today_.value_or(least));
    }

    // A Guaranteed container with whole cores may have CPUs of its own, which a fraction would end.
    [[nodiscard]] std::int64_t fit_to_class(std::int64_t millicores) const {
        return keeps_class_ && today_.value_or(0) % whole_core == 0
                   ? (millicores + whole_core - 1) / whole_core * whole_core
                   : millicores;
    }

    void set_limit(Fix fix, Estimate estimate, std::optional<std::int64_t> millicores) {
        if (millicores != millicores_in(estimate.limit)) {
            // The estimate is for a lower limit, so it is only an upper bound.
            estimate.limit.quota = quota_for(millicores.value_or(0), estimate.limit.period);
            estimate.range.low = 0;
            estimate.threads.reset();
        }
        sizing_.fix = fix;
        sizing_.limit = estimate.limit;
        sizing_.expected = estimate;
    }

    void raise_limit(Fix fix, const Estimate& estimate) {
        const std::optional<std::int64_t> millicores = millicores_in(estimate.limit);
        set_limit(fix, estimate,
                  millicores ? std::optional(fit_to_class(*millicores)) : millicores);
    }

    void lower_limit(const Estimate& smallest) {
        const std::optional<std::int64_t> for_load = millicores_in(smallest.limit);
        if (!for_load || !may_lower())
            return;
        std::int64_t least = *for_load;
        if (workload_.is_in_kubernetes())
            least = std::max({least, needed_request(), least_for_autoscaler()});
        const auto is_worth_it = [&](std::int64_t millicores) {
            return !today_ || is_well_below(fit_to_class(millicores), *today_);
        };
        if (!today_ && !policy_.adds_limits) {
            sizing_.safe_limit = std::max(least, least_for_startup());
            return;
        }
        sizing_.is_held_by_startup = least_for_startup() > least && is_worth_it(least);
        least = std::max(least, least_for_startup());
        if (is_worth_it(least))
            set_limit(today_ ? Fix::lower_limit : Fix::set_limit, smallest, fit_to_class(least));
    }

    void choose_limit() {
        const bool is_hurt =
            workload_.fix == Fix::raise_limit || workload_.fix == Fix::remove_limit;
        if (is_hurt && workload_.smallest)
            raise_limit(workload_.fix, *workload_.smallest);
        else if (workload_.fix != Fix::raise_startup_limit && workload_.smallest)
            lower_limit(*workload_.smallest);
        // A Guaranteed pod would hold the start-up's CPUs for all of its life.
        else if (workload_.for_startup && !keeps_class_)
            raise_limit(Fix::raise_startup_limit, *workload_.for_startup);
    }

    // Returns the CPU request that the usage calls for, or today's if that is close enough.
    [[nodiscard]] std::optional<std::int64_t> request_for_usage() const {
        const std::optional<std::int64_t> before = sizing_.request_before;
        if (!sizing_.has_enough_data)
            return before;
        const std::int64_t needed = needed_request();
        if (!before)
            return may_lower() ? std::optional(needed) : before;
        const Range known = workload_.request.value_or(Range{*before, *before});
        const bool is_short = 1000 * workload_.busiest_cores / request_tolerance >
                              static_cast<double>(std::max<std::int64_t>(known.max, 10));
        const bool is_spare = is_well_below(needed, known.min) && may_lower();
        return is_short || is_spare ? needed : before;
    }

    void choose_request() {
        const std::optional<std::int64_t> limit = millicores_in(sizing_.limit);
        std::optional<std::int64_t> request = request_for_usage();
        if (request && limit)
            request = std::min(*request, *limit);
        if (keeps_class_ && limit) {
            if (request && is_well_below(*request, *limit))
                sizing_.request_if_burstable = request;
            request = limit;
        }
        sizing_.request = request;
        sizing_.sets_request = request && must_set_request(*request, limit);
    }

    // The API server refuses a limit below the CPU request. If a pod has no CPU request, Kubernetes
    // takes the limit for it, so a new limit would change that too.
    [[nodiscard]] bool must_set_request(std::int64_t request,
                                        std::optional<std::int64_t> limit) const {
        const std::optional<std::int64_t> before = sizing_.request_before;
        const bool is_lower = limit && *limit < today_.value_or(INT64_MAX);
        if (!before)
            return is_lower;
        return request != before || (sizing_.changes_limit() && before == today_) ||
               (is_lower && (!today_ || (workload_.request && workload_.request->max > limit)));
    }

    [[nodiscard]] std::pair<Section, Fix> finding() const {
        const Fix fix = sizing_.fix;
        const bool is_lower = fix == Fix::lower_limit || fix == Fix::set_limit;
        const auto or_else = [&](Fix other) { return is_lower ? fix : other; };
        if ((fix != Fix::keep && !is_lower) || workload_.is_stalled_from_above)
            return {Section::hurt, fix};
        if (waits_for_cpu())
            return {Section::needs_request, workload_.fix};
        if (!sizing_.has_enough_data)
            return {Section::too_little_data, Fix::trace_again};
        if (sizing_.request_before && sizing_.request > sizing_.request_before)
            return {Section::needs_request, or_else(Fix::raise_request)};
        if (fix == Fix::lower_limit || sizing_.request < sizing_.request_before)
            return {Section::give_back, or_else(Fix::lower_request)};
        return {fix == Fix::set_limit ? Section::gets_limit : Section::leave_alone, fix};
    }

    void choose_section() {
        std::tie(sizing_.section, sizing_.fix) = finding();
        sizing_.is_checked = sizing_.section == Section::hurt
                                 ? workload_.is_checked
                                 : !sizing_.changes_limit() && sizing_.has_enough_data;
    }

    void add_side_effects() {
        const std::string_view qos = workload_.identity.label("qos");
        if ((qos == "Guaranteed" && sizing_.changes_anything() &&
             sizing_.request != millicores_in(sizing_.limit)) ||
            (qos == "BestEffort" && sizing_.changes_anything()))
            sizing_.qos_after = "Burstable";
        const LanguageRuntime* runtime = following_runtime(workload_.identity);
        if (runtime == nullptr || !sizing_.changes_limit())
            return;
        const std::uint32_t after =
            threads_under(*runtime, sizing_.limit, workload_.cgroup_version);
        if (after != runtime->threads)
            sizing_.threads_after = after;
    }

    Sizing& sizing_;
    const Workload& workload_;
    const Policy& policy_;
    std::optional<std::int64_t> today_;
    bool keeps_class_;
};

// Most autoscalers divide the usage of a whole pod by the sum of its containers' CPU requests.
void add_autoscaler_changes(std::vector<Sizing>& sizings) {
    const auto owner_of = [](const Sizing& one) {
        const Identity& identity = one.workload.identity;
        return std::pair(identity.label("namespace"), identity.label("workload"));
    };
    const auto change_of = [](const Sizing& one) {
        return AutoscalerChange{one.request_before.value_or(0),
                                one.request_before ? one.request.value_or(0) : 0};
    };
    std::map<std::pair<std::string_view, std::string_view>, AutoscalerChange> pods;
    for (const Sizing& one : sizings) {
        pods[owner_of(one)].request_before += change_of(one).request_before;
        pods[owner_of(one)].request_after += change_of(one).request_after;
    }
    for (Sizing& one : sizings) {
        const Owner& owner = one.workload.owner;
        if (!owner.autoscaler || !one.request_before || one.request == one.request_before)
            continue;
        AutoscalerChange change = pods[owner_of(one)];
        const std::int64_t others = owner.pod_request.value_or(0) - change.request_before;
        change.request_before += std::max<std::int64_t>(others, 0);
        change.request_after += std::max<std::int64_t>(others, 0);
        one.autoscaler = owner.autoscaler->is_for_container ? change_of(one) : change;
    }
}

// A larger value comes first within a section.
std::pair<double, double> importance_of(const Sizing& sizing) {
    const Workload& workload = sizing.workload;
    if (sizing.section == Section::hurt)
        return {sizing.fix != Fix::raise_startup_limit, workload.worst ? workload.worst->share : 0};
    const auto change = [&](std::optional<std::int64_t> one, std::optional<std::int64_t> other) {
        return one && other ? static_cast<double>(std::abs(*one - *other) * workload.replicas) : 0;
    };
    return {change(sizing.request, sizing.request_before),
            change(millicores_in(sizing.limit), millicores_in(workload.limit))};
}

using Amounts = std::pair<std::optional<std::int64_t>, std::optional<std::int64_t>>;

Total total_of(const Plan& plan, std::optional<Section> section, Amounts (*read)(const Sizing&)) {
    Total total;
    for (const Sizing& one : plan.sizings) {
        if (one.section != section.value_or(one.section) || one.workload.replicas == 0)
            continue;
        const auto [before, after] = read(one);
        if (!before || !after) {
            ++total.left_out;
            continue;
        }
        total.before += *before * one.workload.replicas;
        (*after > *before ? total.raised : total.lowered) +=
            std::abs(*after - *before) * one.workload.replicas;
    }
    return total;
}

} // namespace

std::string_view name_of(Section section) {
    switch (section) {
    case Section::hurt:
        return "hurt";
    case Section::needs_request:
        return "needs_request";
    case Section::give_back:
        return "give_back";
    case Section::gets_limit:
        return "gets_limit";
    case Section::leave_alone:
        return "leave_alone";
    case Section::too_little_data:
        return "too_little_data";
    }
    return {};
}

Plan make_plan(std::vector<Workload> workloads, const Goals& goals, const Policy& policy) {
    Plan plan{{}, Goal(goals.general).text(), policy};
    for (Workload& workload : workloads) {
        Sizing& sizing = plan.sizings.emplace_back();
        sizing.goal = goals.goal_for(workload.identity).text();
        sizing.workload = std::move(workload);
        Sizer(sizing, policy).run();
    }
    add_autoscaler_changes(plan.sizings);
    std::ranges::sort(plan.sizings, [](const Sizing& one, const Sizing& other) {
        return std::forward_as_tuple(one.section, importance_of(other), one.workload.name) <
               std::forward_as_tuple(other.section, importance_of(one), other.workload.name);
    });
    return plan;
}

Total request_total(const Plan& plan, std::optional<Section> section) {
    return total_of(plan, section,
                    [](const Sizing& one) { return Amounts(one.request_before, one.request); });
}

Total limit_total(const Plan& plan, std::optional<Section> section) {
    return total_of(plan, section, [](const Sizing& one) {
        return Amounts(millicores_in(one.workload.limit), millicores_in(one.limit));
    });
}

} // namespace ts::rightsize
