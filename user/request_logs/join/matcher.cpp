#include "request_logs/join/matcher.hpp"

#include <algorithm>
#include <array>

namespace ts::request_logs {
namespace {

std::string_view short_host_name(std::string_view host) {
    return host.substr(0, host.find('.'));
}

// A label that is missing on either side does not contradict the other.
bool agrees(std::string_view name, std::string_view label) {
    return name.empty() || label.empty() || name == label;
}

bool equals(std::string_view name, std::string_view label) {
    return !name.empty() && name == label;
}

// Either the name or the UID is enough. A trace has only the UID if the node's files could not be
// read, and a static pod has another UID in the API than on its node.
bool has_strong_name(const Names& names, const Identity& group) {
    if (!agrees(names.k8s_namespace, group.label("namespace")))
        return false;
    if (names.pod.empty() && names.pod_uid.empty())
        return equals(names.container, group.label("container"));
    return (equals(names.pod, group.label("pod")) ||
            equals(names.pod_uid, group.label("pod_uid"))) &&
           agrees(names.container, group.label("container"));
}

// Kubernetes makes a pod's name its host name, and Docker uses the start of the container's id.
std::array<std::string_view, 2> host_names_of(const Identity& group) {
    constexpr std::size_t docker_id_length = 12;
    return {group.label("pod"), group.label("container_id").substr(0, docker_id_length)};
}

std::vector<std::string> service_names_of(const Identity& group) {
    const std::string workload(group.label("workload"));
    std::string_view unit = group.label("unit");
    std::vector<std::string> names{group.name, workload, std::string(group.label("pod")),
                                   std::string(group.label("container")), std::string(unit)};
    if (constexpr std::string_view suffix = ".service"; unit.ends_with(suffix))
        names.emplace_back(unit.substr(0, unit.size() - suffix.size()));
    // Istio calls a service "cart.shop".
    if (!workload.empty())
        names.push_back(workload + '.' + std::string(group.label("namespace")));
    std::erase(names, "");
    return names;
}

// Returns whether the host name is that of another pod of the group's workload.
bool is_other_replica(std::string_view host, const Identity& group) {
    const std::string_view workload = group.label("workload");
    return !workload.empty() && !group.label("pod").empty() && host != group.label("pod") &&
           host.starts_with(workload) && host.substr(workload.size()).starts_with('-');
}

std::string_view parent_of(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    return slash == std::string_view::npos || path == "/"
               ? std::string_view()
               : path.substr(0, std::max<std::size_t>(slash, 1));
}

} // namespace

Matcher::Matcher(const std::vector<Origin>& origins, bool has_selectors)
    : origins_(origins), has_selectors_(has_selectors) {
    for (const Origin& origin : origins) {
        if (!origin.used)
            continue;
        pods_.insert(origin.names.pod.empty() ? origin.names.pod_uid : origin.names.pod);
        hosts_.insert(short_host_name(origin.names.host));
        services_.insert(origin.names.service);
    }
    for (auto* names : {&pods_, &hosts_, &services_})
        names->erase("");
}

void Matcher::update(const Event& event) {
    if (const auto* snapshot = std::get_if<event::Snapshot>(&event.what))
        return set_groups(*snapshot->contents);
    if (const auto* appeared = std::get_if<event::Appeared>(&event.what))
        groups_[event.group] = appeared->state->identity;
    else if (const auto* renamed = std::get_if<event::Renamed>(&event.what);
             renamed != nullptr && groups_.contains(event.group))
        groups_[event.group] = *renamed->identity;
    else if (std::holds_alternative<event::Removed>(event.what))
        groups_.erase(event.group);
    else
        return;
    overview_.reset();
}

void Matcher::set_groups(const event::Snapshot::Contents& snapshot) {
    std::map<GroupId, Identity> groups;
    for (const GroupState& state : snapshot.groups)
        groups[state.id] = state.identity;
    if (groups != groups_)
        overview_.reset();
    groups_ = std::move(groups);
    host_ = short_host_name(snapshot.host.name);
}

const Match& Matcher::match(OriginId origin) {
    if (!overview_) {
        overview_ = take_overview();
        matches_.assign(origins_.size(), std::nullopt);
    }
    std::optional<Match>& match = matches_[origin];
    if (!match)
        match = find_match(origins_[origin].names, *overview_);
    return *match;
}

Matcher::Overview Matcher::take_overview() const {
    Overview overview{.names_this_host = hosts_.contains(host_)};
    for (const auto& [id, group] : groups_) {
        overview.has_pods |= !group.label("pod").empty();
        for (const std::string_view host : host_names_of(group)) {
            if (hosts_.contains(host)) {
                overview.named_as_host.insert(id);
                overview.names_a_group = true;
            }
        }
        overview.names_a_group |=
            pods_.contains(group.label("pod")) || pods_.contains(group.label("pod_uid")) ||
            std::ranges::any_of(service_names_of(group),
                                [&](const std::string& name) { return services_.contains(name); });
    }
    return overview;
}

Match Matcher::find_match(const Names& names, const Overview& overview) const {
    const auto in_namespace = [&](GroupId /*id*/, const Identity& group) {
        return agrees(names.k8s_namespace, group.label("namespace"));
    };
    const auto all_selected = [&] {
        Match match = groups_where(in_namespace);
        match.by_name = false;
        return match;
    };

    if (!names.pod.empty() || !names.pod_uid.empty() || !names.container.empty()) {
        Match match = groups_where(
            [&](GroupId /*id*/, const Identity& group) { return has_strong_name(names, group); });
        // If the trace has no pod names to compare with, the user can select the log's one pod.
        const bool is_chosen = has_selectors_ && !overview.has_pods && pods_.size() == 1;
        return match.groups.empty() && is_chosen ? all_selected() : match;
    }

    const std::string_view host = short_host_name(names.host);
    if (host.empty() && names.service.empty())
        return all_selected();
    if (!host.empty()) {
        Match match = groups_where([&](GroupId id, const Identity& group) {
            return in_namespace(id, group) && std::ranges::count(host_names_of(group), host) > 0;
        });
        if (!match.groups.empty())
            return match;
        if (overview.names_this_host && host != host_)
            return {};
    }
    Match match = groups_where([&](GroupId id, const Identity& group) {
        return in_namespace(id, group) &&
               std::ranges::count(service_names_of(group), names.service) > 0 &&
               (host.empty() ||
                (!overview.named_as_host.contains(id) && !is_other_replica(host, group)));
    });
    // If other requests of the log name a group, then these ones went somewhere else.
    if (!match.groups.empty() || overview.names_a_group ||
        std::ranges::any_of(groups_,
                            [&](const auto& one) { return is_other_replica(host, one.second); }))
        return match;
    return all_selected();
}

template <typename Test> Match Matcher::groups_where(const Test& test) const {
    std::set<GroupId> passed;
    std::set<std::string_view> above;
    for (const auto& [id, group] : groups_) {
        if (!test(id, group))
            continue;
        passed.insert(id);
        for (std::string_view path = parent_of(group.path); !path.empty(); path = parent_of(path))
            above.insert(path);
    }
    Match match;
    std::set<std::string_view> unrelated;
    for (const auto& [id, group] : groups_) {
        if (above.contains(group.path)) {
            match.groups.push_back(id);
        } else if (passed.contains(id)) {
            match.groups.push_back(id);
            ++match.innermost;
            unrelated.insert(group.label("pod_uid").empty() ? std::string_view(group.path)
                                                            : group.label("pod_uid"));
        }
    }
    match.unrelated = unrelated.size();
    return match;
}

} // namespace ts::request_logs
