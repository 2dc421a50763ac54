#include "rightsize/goals.hpp"

namespace ts::rightsize {

// In Kubernetes, a single word is only a namespace, because many namespaces have a workload or a
// container of the same name.
bool Goals::Exception::matches(const Identity& identity) const {
    if (identity.label("namespace").empty() || identity.label("pod").empty())
        return Selector{.cgroup = {}, .container = pattern}.matches(identity) ||
               Selector{.cgroup = {}, .unit = pattern}.matches(identity) ||
               pattern == identity.name || pattern == identity.label("workload");
    return pattern.find('/') == std::string::npos
               ? Selector{.cgroup = {}, .k8s_namespace = pattern}.matches(identity)
               : Selector{.cgroup = {}, .pod = pattern}.matches(identity);
}

void Goals::add(const std::string& pattern, Condition condition) {
    const auto found = std::ranges::find(exceptions_, pattern, &Exception::pattern);
    Exception& exception = found != exceptions_.end() ? *found : exceptions_.emplace_back();
    exception.pattern = pattern;
    exception.conditions.push_back(std::move(condition));
}

const std::vector<Condition>& Goals::conditions_for(const Identity& identity) const {
    const auto last = std::find_if(exceptions_.rbegin(), exceptions_.rend(),
                                   [&](const Exception& one) { return one.matches(identity); });
    return last != exceptions_.rend() ? last->conditions : general;
}

std::vector<Condition> Goals::all_conditions() const {
    std::vector<Condition> all = general;
    for (const Exception& one : exceptions_)
        all.insert(all.end(), one.conditions.begin(), one.conditions.end());
    return all;
}

std::vector<std::string> Goals::unmatched_among(const std::vector<Identity>& identities) const {
    std::vector<std::string> patterns;
    for (const Exception& one : exceptions_) {
        if (std::ranges::none_of(identities, [&](const Identity& id) { return one.matches(id); }))
            patterns.push_back(one.pattern);
    }
    return patterns;
}

} // namespace ts::rightsize
