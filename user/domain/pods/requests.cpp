#include "domain/pods/requests.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "domain/limit.hpp"

#include <algorithm>
#include <cmath>

namespace ts {
namespace {

std::optional<Range> requests_of(const CgroupReading& cgroup, WeightFormula formula) {
    return cgroup.weight ? requests_for(*cgroup.weight, formula) : std::nullopt;
}

// The sandbox has the minimum weight, and conmon has the default one.
bool has_request(const CgroupReading& container, int cgroup_version) {
    return container.weight > (cgroup_version == 1 ? 2U : 1U) &&
           container.identity.path.find("conmon") == std::string::npos;
}

// Returns the CPU limits that give this quota. The systemd driver rounds a limit up to 10
// millicores, and no quota is less than 1 ms.
Range limits_behind(const CgroupReading& cgroup) {
    const Limit& limit = cgroup.limit;
    const std::int64_t millicores = std::llround(1000 * allowed_cpus(limit));
    if (limit.quota <= min_quota)
        return {1, millicores};
    const bool may_be_rounded =
        millicores % 10 == 0 && cgroup.identity.path.find(".slice") != std::string::npos;
    return {may_be_rounded ? millicores - 9 : millicores, millicores};
}

// A pod's CPU request is the sum of its containers', or more if it has an init container or an
// overhead. The kubelet always uses the linear formula for the pod's weight. Comparing the two
// shows which formula the container runtime used.
std::vector<WeightFormula> formulas_in(const PodCgroups& pod) {
    const std::vector<Range> whole =
        pod.own != nullptr ? infer_requests(*pod.own, &pod, 2) : std::vector<Range>();
    std::vector<WeightFormula> possible;
    std::vector<WeightFormula> likely;
    for (const WeightFormula formula : {WeightFormula::linear, WeightFormula::quadratic}) {
        Range sum;
        for (const CgroupReading* container : pod.containers) {
            if (has_request(*container, 2))
                sum += requests_of(*container, formula).value_or(Range());
        }
        if (whole.empty() || sum.min <= whole[0].max)
            (!whole.empty() && sum.max >= whole[0].min ? likely : possible).push_back(formula);
    }
    return !likely.empty()     ? likely
           : !possible.empty() ? possible
                               : std::vector{WeightFormula::linear, WeightFormula::quadratic};
}

std::vector<WeightFormula> formulas_for(const CgroupReading& cgroup, const PodCgroups* pod,
                                        int cgroup_version) {
    if (cgroup_version == 1)
        return {WeightFormula::shares};
    if (pod == nullptr)
        return {WeightFormula::linear, WeightFormula::quadratic};
    if (&cgroup == pod->own || (cgroup.identity.label("container_id").empty() &&
                                std::ranges::count(pod->containers, &cgroup) == 0))
        return {WeightFormula::linear};
    return formulas_in(*pod);
}

} // namespace

std::vector<Range> infer_requests(const CgroupReading& cgroup, const PodCgroups* pod,
                                  int cgroup_version) {
    const std::string_view qos = cgroup.identity.label("qos");
    const bool is_default = cgroup.weight == (cgroup_version == 1 ? 1024U : 100U);
    if (qos == "BestEffort" || (pod == nullptr && is_default))
        return {};
    std::vector<Range> requests;
    std::optional<Range> equal_to_limit;
    for (const WeightFormula formula : formulas_for(cgroup, pod, cgroup_version)) {
        auto range = requests_of(cgroup, formula);
        if (!range)
            continue;
        // Kubernetes allows no CPU request above the limit. In a Guaranteed pod the two are equal.
        if (const Range limits = limits_behind(cgroup);
            pod != nullptr && cgroup.limit.quota && range->min <= limits.max) {
            range->max = std::min(range->max, limits.max);
            if (qos == "Guaranteed" && range->max >= limits.min) {
                const Range both{std::max(range->min, limits.min), range->max};
                equal_to_limit = span_of(equal_to_limit.value_or(both), both);
            }
        }
        if (!requests.empty() && range->min <= requests[0].max && requests[0].min <= range->max)
            requests[0] = span_of(requests[0], *range);
        else
            requests.push_back(*range);
    }
    return equal_to_limit ? std::vector{*equal_to_limit} : requests;
}

Range request_of_pod(const PodCgroups& pod, int cgroup_version) {
    Range sum;
    for (const CgroupReading* cgroup : pod.own != nullptr ? std::vector{pod.own} : pod.containers) {
        const std::vector<Range> requests = infer_requests(*cgroup, &pod, cgroup_version);
        if (!requests.empty() && (cgroup == pod.own || has_request(*cgroup, cgroup_version)))
            sum += span_of(requests.front(), requests.back());
    }
    return sum;
}

Label request_label(const Range& request) {
    return {"cpu_request", request.min == request.max
                               ? format("{}m", request.min)
                               : format("{}m-{}m", request.min, request.max)};
}

std::optional<Range> request_in(const Identity& identity) {
    const std::vector<std::string_view> ends = split(identity.label("cpu_request"), '-');
    const auto read = [](std::string_view end) {
        return to_integer<std::uint32_t>(end.substr(0, end.size() - 1));
    };
    const auto min = ends.empty() ? std::nullopt : read(ends.front());
    const auto max = ends.empty() ? std::nullopt : read(ends.back());
    return min && max && *min <= *max ? std::optional(Range{*min, *max}) : std::nullopt;
}

} // namespace ts
