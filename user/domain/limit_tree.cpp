#include "domain/limit_tree.hpp"

#include "base/units.hpp"
#include "domain/cgroup_path.hpp"
#include "domain/merged_limits.hpp"
#include "domain/pods/requests.hpp"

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

    [[nodiscard]] std::string_view label(std::string_view key) const {
        return cgroup->identity.label(key);
    }
    // Returns whether no cgroup above this one has the same value of the label.
    [[nodiscard]] bool is_top_of(std::string_view key) const {
        return !label(key).empty() && (parent == nullptr || parent->label(key) != label(key));
    }
};

struct Pod {
    PodCgroups cgroups;
    // These are the outermost of the cgroups that hold the pod's processes.
    std::vector<const Node*> tops;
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

// A pod can have several cgroups of its own, because the kubelet leaves the old one behind when its
// cgroup driver is changed. The one with the containers counts.
std::map<std::string_view, Pod> pods_in(const std::vector<Node>& nodes) {
    std::map<std::string_view, Pod> pods;
    std::map<std::string_view, const Node*> own_cgroups;
    for (const Node& node : nodes) {
        const std::string_view uid = node.label("pod_uid");
        if (uid.empty())
            continue;
        Pod& pod = pods[uid];
        if (node.is_top_of("container_id")) {
            pod.cgroups.containers.push_back(node.cgroup);
            if (node.is_top_of("pod_uid"))
                pod.tops.push_back(&node);
        } else if (const Node*& own = own_cgroups[uid];
                   node.is_top_of("pod_uid") &&
                   (own == nullptr || node.children.size() > own->children.size())) {
            own = &node;
        }
    }
    for (const auto& [uid, own] : own_cgroups) {
        if (own == nullptr)
            continue;
        Pod& pod = pods[uid];
        pod.cgroups.own = own->cgroup;
        if (pod.tops.empty() || !own->children.empty())
            pod.tops.push_back(own);
    }
    return pods;
}

std::vector<Range> request_of(const Node& node, const Pod* pod, int cgroup_version) {
    // crun gives the cgroup below a container the same weight.
    if (pod != nullptr && !node.is_top_of("pod_uid") && !node.is_top_of("container_id") &&
        node.parent->cgroup->weight == node.cgroup->weight)
        return request_of(*node.parent, pod, cgroup_version);
    return infer_requests(*node.cgroup, pod != nullptr ? &pod->cgroups : nullptr, cgroup_version);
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

using CandidatesByPod = std::map<std::string_view, std::vector<MergeCandidate>>;

CandidatesByPod merge_candidates_in(const std::vector<Node>& nodes) {
    CandidatesByPod pods;
    for (const Node& node : nodes) {
        if (const std::string_view key = pod_key_of(node.cgroup->identity); !key.empty())
            pods[key].push_back({node.cgroup->id, &node.cgroup->identity, node.cgroup->limit});
    }
    return pods;
}

const CgroupReading* tightest_above(const Node& node) {
    const CgroupReading* tightest = nullptr;
    for (const Node* above = node.parent; above != nullptr; above = above->parent) {
        if (cpus_of(above->cgroup->limit) <
            (tightest != nullptr ? cpus_of(tightest->limit) : HUGE_VAL))
            tightest = above->cgroup;
    }
    return tightest;
}

void add_totals(LimitTree& tree, const std::vector<Node>& nodes,
                const std::map<std::string_view, Pod>& pods) {
    for (const Node& node : nodes) {
        const auto pod = pods.find(node.label("pod_uid"));
        const bool is_unused =
            node.is_top_of("pod_uid") && std::ranges::count(pod->second.tops, &node) == 0;
        if (node.cgroup->limit.quota && tightest_above(node) == nullptr && !is_unused)
            tree.limit_millicores += std::llround(1000 * cpus_of(node.cgroup->limit));
    }
    tree.pods = pods.size();
    for (const auto& [uid, pod] : pods) {
        tree.request_millicores += request_of_pod(pod.cgroups, tree.host.cgroup_version);
        if (std::ranges::none_of(pod.tops, [](const Node* top) { return has_limit_within(*top); }))
            ++tree.pods_without_limit;
    }
}

} // namespace

LimitTree limit_tree(const std::vector<CgroupReading>& cgroups, const Selection& selection,
                     Host host, const std::set<GroupId>& kept_apart) {
    LimitTree tree;
    tree.host = std::move(host);
    const std::vector<Node> nodes = build_tree(cgroups, selection);
    const std::map<std::string_view, Pod> pods = pods_in(nodes);
    add_totals(tree, nodes, pods);

    const CandidatesByPod candidates = merge_candidates_in(nodes);
    std::map<GroupId, GroupId> merges;
    for (const auto& [key, pod] : candidates)
        merges.merge(merges_among(pod));
    std::erase_if(merges, [&](const auto& merge) { return kept_apart.contains(merge.first); });
    std::map<GroupId, std::vector<LimitRow>> merged_limits;
    for (const Node& node : nodes) {
        if (!is_shown(node, selection))
            continue;
        const auto pod = pods.find(node.label("pod_uid"));
        LimitRow row{
            *node.cgroup, 0,
            request_of(node, pod != pods.end() ? &pod->second : nullptr, tree.host.cgroup_version)};
        for (const Node* above = node.parent; above != nullptr; above = above->parent)
            row.depth += is_shown(*above, selection) && !merges.contains(above->cgroup->id) ? 1 : 0;
        if (const CgroupReading* tightest = tightest_above(node);
            tightest != nullptr && cpus_of(tightest->limit) < cpus_of(row.cgroup.limit))
            row.tighter_ancestor = *tightest;
        const auto same_pod = candidates.find(pod_key_of(row.cgroup.identity));
        row.sandbox = same_pod != candidates.end() ? sandbox_among(same_pod->second)
                                                   : sandbox_of(row.cgroup.identity);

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

} // namespace ts
