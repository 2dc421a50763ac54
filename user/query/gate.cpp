#include "query/gate.hpp"

namespace ts {

std::vector<GateFailure> check_gate(const Summary& summary,
                                    const std::vector<Condition>& conditions) {
    std::vector<GateFailure> failures;
    if (conditions.empty())
        return failures;
    // A sidecar that serves no requests has no latency, and must not fail the test of its pod.
    const auto has_requests = [](const GroupSummary& group) {
        return !group.stats.requests.is_empty();
    };
    const bool any_has_requests = std::ranges::any_of(summary.groups, has_requests);
    const auto check = [&](const GroupSummary* group) {
        for (const Condition& condition : conditions) {
            if (condition.is_about_groups() != (group != nullptr))
                continue;
            if (condition.needs_requests() && any_has_requests && !has_requests(*group))
                continue;
            const FieldValue value =
                group != nullptr ? condition.read(*group, summary) : condition.read(summary);
            if (condition.holds(value).value_or(true))
                failures.push_back({GateFailure::Kind::condition, &condition, value, group});
        }
    };
    check(nullptr);
    for (const GroupSummary& group : summary.groups)
        check(&group);
    if (summary.groups.empty())
        failures.push_back({GateFailure::Kind::no_group});
    if (!summary.complete())
        failures.push_back({GateFailure::Kind::incomplete});
    return failures;
}

} // namespace ts
