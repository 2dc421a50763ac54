#include "domain/limit_tree.hpp"

#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/cgroup_path.hpp"
#include "domain/limit.hpp"
#include "domain/merged_limits.hpp"

#include <algorithm>
#include <cmath>

namespace ts {
namespace {

struct Node {
    const CgroupReading* cgroup;
    Node* parent = nullptr;
    std::vector<Node*> children = {};
    bool matches = false;  // This cgroup or one above it matches the selection.
    bool is_above = false; // This cgroup is above one that matches.
    std::vector<Range> request = {};

    [[nodiscard]] std::string_view label(std::string_view key) const {
        return cgroup->identity.label(key);
    }
    [[nodiscard]] bool is_pod() const {
        return !label("pod_uid").empty() &&
               (parent == nullptr || parent->label("pod_uid") != label("pod_uid"));
    }
};

double cpus_of(const Limit& limit) {
    return limit.quota ? ratio(*limit.quota, limit.period) : HUGE_VAL;
}

std::vector<Node> build_tree(const std::vector<CgroupReading>& cgroups,
                             const Selection& selection) {
    std::vector<Node> nodes;
    nodes.reserve(cgroups.size());
    for (const CgroupReading& cgroup : cgroups) {
        Node* parent = nodes.empty() ? nullptr : &nodes.back();
        while (parent != nullptr && !is_within(cgroup.identity.path, parent->cgroup->identity.path))
            parent = parent->parent;
        Node& node = nodes.emplace_back(Node{&cgroup, parent});
        node.matches = (parent != nullptr && parent->matches) || selection.matches(cgroup.identity);
        if (parent != nullptr)
            parent->children.push_back(&node);
        for (; node.matches && parent != nullptr; parent = parent->parent)
            parent->is_above = true;
    }
    return nodes;
}

std::optional<Range> requests_of(const Node& node, WeightFormula formula) {
    return node.cgroup->weight ? requests_for(*node.cgroup->weight, formula) : std::nullopt;
}

// A pod's CPU request is the sum of its containers', or more if it has an init container or an
// overhead. The kubelet always uses the linear formula for the pod's weight. Comparing the two
// shows which formula the container runtime used.
std::vector<WeightFormula> formulas_in(const Node& pod) {
    std::vector<WeightFormula> possible;
    std::vector<WeightFormula> likely;
    for (const WeightFormula formula : {WeightFormula::linear, WeightFormula::quadratic}) {
        Range sum;
        for (const Node* child : pod.children) {
            // The sandbox has the minimum weight, and is left out.
            const Range part =
                child->cgroup->weight > 1U && !child->cgroup->identity.name.ends_with("/conmon")
                    ? requests_of(*child, formula).value_or(Range())
                    : Range();
            sum = {sum.min + part.min, sum.max + part.max};
        }
        if (pod.request.empty() || sum.min <= pod.request[0].max)
            (!pod.request.empty() && sum.max >= pod.request[0].min ? likely : possible)
                .push_back(formula);
    }
    return !likely.empty()     ? likely
           : !possible.empty() ? possible
                               : std::vector{WeightFormula::linear, WeightFormula::quadratic};
}

void infer_request(Node& node, int cgroup_version) {
    const bool in_pod = !node.label("pod_uid").empty();
    const bool is_default = node.cgroup->weight == (cgroup_version == 1 ? 1024U : 100U);
    if (node.label("qos") == "BestEffort" || (!in_pod && is_default))
        return;
    std::vector<WeightFormula> formulas{WeightFormula::linear, WeightFormula::quadratic};
    if (cgroup_version == 1 || node.is_pod())
        formulas = {cgroup_version == 1 ? WeightFormula::shares : WeightFormula::linear};
    else if (in_pod && node.parent->is_pod())
        formulas = formulas_in(*node.parent);
    else if (in_pod && node.parent->cgroup->weight == node.cgroup->weight)
        return void(node.request = node.parent->request);

    const Limit& limit = node.cgroup->limit;
    const std::int64_t millicores = limit.quota ? std::llround(1000 * cpus_of(limit)) : INT64_MAX;
    for (const WeightFormula formula : formulas) {
        auto range = requests_of(node, formula);
        if (!range)
            continue;
        // Kubernetes allows no CPU request above the limit. In a Guaranteed pod the two are equal.
        if (in_pod && range->min <= millicores)
            range->max = std::min(range->max, millicores);
        if (node.label("qos") == "Guaranteed" && range->max == millicores)
            return void(node.request = {{millicores, millicores}});
        if (!node.request.empty() && range->min <= node.request[0].max &&
            node.request[0].min <= range->max)
            node.request = {{std::min(range->min, node.request[0].min),
                             std::max(range->max, node.request[0].max)}};
        else
            node.request.push_back(*range);
    }
}

bool is_shown(const Node& node, const Selection& selection) {
    const bool limited = node.cgroup->limit.quota.has_value();
    if (selection.selectors.empty() || !node.matches)
        return limited && (selection.selectors.empty() || node.is_above);
    return limited || node.parent == nullptr || !node.parent->matches;
}

bool has_limit_within(const Node& node) {
    return node.cgroup->limit.quota || std::ranges::any_of(node.children, [](const Node* child) {
               return has_limit_within(*child);
           });
}

std::map<GroupId, GroupId> merges_in(const std::vector<Node>& nodes) {
    std::map<std::string_view, std::vector<MergeCandidate>> pods;
    for (const Node& node : nodes) {
        if (const std::string_view key = pod_key_of(node.cgroup->identity); !key.empty())
            pods[key].push_back({node.cgroup->id, &node.cgroup->identity, node.cgroup->limit});
    }
    std::map<GroupId, GroupId> merges;
    for (const auto& [key, pod] : pods)
        merges.merge(merges_among(pod));
    return merges;
}

} // namespace

LimitTree limit_tree(const std::vector<CgroupReading>& cgroups, const Selection& selection,
                     Host host) {
    LimitTree tree;
    tree.host = std::move(host);
    std::vector<Node> nodes = build_tree(cgroups, selection);
    const std::map<GroupId, GroupId> merges = merges_in(nodes);
    std::map<GroupId, std::vector<LimitRow>> merged_limits;
    for (Node& node : nodes) {
        infer_request(node, tree.host.cgroup_version);
        LimitRow row{*node.cgroup, 0, node.request};
        const CgroupReading* tightest = nullptr;
        for (const Node* above = node.parent; above != nullptr; above = above->parent) {
            row.depth += is_shown(*above, selection) && !merges.contains(above->cgroup->id) ? 1 : 0;
            if (cpus_of(above->cgroup->limit) <
                (tightest != nullptr ? cpus_of(tightest->limit) : HUGE_VAL))
                tightest = above->cgroup;
        }
        if (tightest != nullptr && cpus_of(tightest->limit) < cpus_of(row.cgroup.limit))
            row.tighter_ancestor = *tightest;
        if (tightest == nullptr && row.cgroup.limit.quota)
            tree.limit_millicores += std::llround(1000 * cpus_of(row.cgroup.limit));
        if (node.is_pod()) {
            const Range request = node.request.empty() ? Range() : node.request[0];
            tree.request_millicores = {tree.request_millicores.min + request.min,
                                       tree.request_millicores.max + request.max};
            ++tree.pods;
            tree.pods_without_limit += has_limit_within(node) ? 0 : 1;
        }

        if (!is_shown(node, selection))
            continue;
        if (const auto merge = merges.find(row.cgroup.id); merge != merges.end()) {
            merged_limits[merge->second].push_back(std::move(row));
        } else {
            row.merged_limits = std::move(merged_limits[row.cgroup.id]);
            tree.rows.push_back(std::move(row));
        }
    }
    return tree;
}

double share_of_limit(const Limit& limit, const CpuStat& change) {
    const double cpus = ratio(change.usage.value_or(Duration()), change.span);
    return limit.quota ? cpus / ratio(*limit.quota, limit.period) : cpus;
}

bool may_expire_slices(std::string_view kernel) {
    const auto version = kernel_version(kernel);
    return version >= std::pair(4, 18) && version <= std::pair(5, 3);
}

} // namespace ts
