#include "node/names/enricher.hpp"

#include "domain/pods/requests.hpp"

#include <algorithm>
#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

// A container runtime creates the cgroup, then writes its files, and then starts the process. That
// process may be a shell that starts the real program. So a new group is checked again, at longer
// and longer intervals.
constexpr Duration first_check_interval = 100ms;
constexpr Duration max_check_interval = 60s;
constexpr Duration min_reread_interval = 2s;

template <typename... Kinds> bool holds_any(const Event& event) {
    return (std::holds_alternative<Kinds>(event.what) || ...);
}

} // namespace

NameEnricher::NameEnricher(NameResolver& resolver, const CpuMount& mount,
                           std::function<bool(GroupId)> is_selected, EventSink& sink)
    : resolver_(resolver), mount_(mount), detector_(mount), is_selected_(std::move(is_selected)),
      sink_(sink) {
    resolver_.use_mount(mount);
}

NameEnricher::Entry& NameEnricher::update_entry(GroupId id, const std::string& path, Time time) {
    Entry& entry = groups_[id];
    if (entry.identity.path != path) {
        resolver_.on_removal(entry.identity.path, id);
        Identity identity = resolver_.resolve_group(path, id, false);
        identity.runtimes = std::move(entry.identity.runtimes);
        entry = {std::move(identity), time, first_check_interval};
    }
    return entry;
}

// A group gives up a name before another group gets it, so that their series are never joined.
void NameEnricher::rename_others(GroupId except, Time time) {
    if (std::exchange(names_version_, resolver_.version()) == resolver_.version())
        return;
    // A name that gains a suffix gets longer, so those are sent first.
    for (const bool is_longer : {true, false}) {
        for (auto& [id, entry] : groups_) {
            Identity identity = resolver_.identity_of(entry.identity.path);
            if (id == except || identity.name.empty() ||
                (identity.name.size() > entry.identity.name.size()) != is_longer)
                continue;
            identity.runtimes = entry.identity.runtimes;
            rename(id, entry, std::move(identity), time);
        }
    }
}

void NameEnricher::accept(const Event& event) {
    if (holds_any<event::Snapshot, event::Appeared, event::Named, event::Renamed, event::Clock,
                  event::Removed, event::LimitSet>(event))
        return enrich(event);
    sink_.accept(event);
}

void NameEnricher::enrich(const Event& event) {
    if (const auto* snapshot = std::get_if<event::Snapshot>(&event.what))
        return on_snapshot(event, *snapshot);
    if (const auto* appeared = std::get_if<event::Appeared>(&event.what)) {
        auto state = std::make_shared<GroupState>(*appeared->state);
        state->identity = update_entry(state->id, state->identity.path, event.time).identity;
        rename_others(state->id, event.time);
        return sink_.accept({event.time, event.group, event::Appeared{std::move(state)}});
    }
    if (const auto* named = std::get_if<event::Named>(&event.what))
        return sink_.accept({event.time, 0,
                             event::Named{std::make_shared<NamedCgroup>(NamedCgroup{
                                 named->cgroup->id, resolve_other_cgroup(*named->cgroup)})}});
    if (const auto* renamed = std::get_if<event::Renamed>(&event.what)) {
        const Entry& entry = update_entry(event.group, renamed->identity->path, event.time);
        rename_others(event.group, event.time);
        return sink_.accept(
            {event.time, event.group, event::Renamed{std::make_shared<Identity>(entry.identity)}});
    }
    sink_.accept(event);
    if (std::holds_alternative<event::Clock>(event.what)) {
        recheck_groups(event.time);
    } else if (std::holds_alternative<event::Removed>(event.what)) {
        if (const auto removed = groups_.extract(event.group))
            resolver_.on_removal(removed.mapped().identity.path, event.group);
        rename_others(0, event.time);
    } else if (std::holds_alternative<event::LimitSet>(event.what)) {
        if (const auto found = groups_.find(event.group); found != groups_.end())
            found->second.next_check = std::min(found->second.next_check, event.time + 1s);
    }
}

// A name that becomes known later is found at the next snapshot. Every stream ends with a snapshot.
Identity NameEnricher::resolve_other_cgroup(const NamedCgroup& cgroup) {
    return resolver_.resolve(cgroup.identity.path).identity;
}

void NameEnricher::on_snapshot(const Event& event, const event::Snapshot& snapshot) {
    auto contents = std::make_shared<event::Snapshot::Contents>(*snapshot.contents);
    std::vector<GroupState*> new_groups;
    for (auto state = contents->groups.rbegin(); state != contents->groups.rend(); ++state) {
        if (!groups_.contains(state->id))
            new_groups.push_back(&*state);
        state->identity = update_entry(state->id, state->identity.path, event.time).identity;
    }
    // One new group can change the name of another that was named before it.
    for (GroupState* state : new_groups)
        groups_.at(state->id).identity.name = state->identity.name =
            resolver_.identity_of(state->identity.path).name;
    for (NamedCgroup& other : contents->others)
        other.identity = resolve_other_cgroup(other);
    sink_.accept({event.time, 0, event::Snapshot{std::move(contents)}});
    recheck_groups(event.time);
    resolver_.evict_unused_names();
}

void NameEnricher::rename(GroupId id, Entry& entry, Identity identity, Time time) {
    if (entry.request && identity.label("cpu_request").empty())
        identity.labels.push_back(request_label(*entry.request));
    if (identity == entry.identity)
        return;
    entry.identity = std::move(identity);
    sink_.accept({time, id, event::Renamed{std::make_shared<Identity>(entry.identity)}});
}

// Known names and language runtimes are never cleared, because the files and the processes
// disappear before their cgroup does.
void NameEnricher::recheck_groups(Time time) {
    resolver_.refresh();
    for (auto& [id, entry] : groups_) {
        if (time < entry.next_check)
            continue;
        entry.next_check = time + entry.check_interval;
        entry.check_interval = std::min(2 * entry.check_interval, max_check_interval);
        // The first checks come too soon after a container's start to find that it was renamed.
        const bool reread = entry.check_interval > min_reread_interval;
        Identity identity = resolver_.resolve_group(entry.identity.path, id, reread);
        identity.runtimes = entry.identity.runtimes;
        // No probe reports a new weight.
        if (const std::optional<Range> request = read_request(identity, mount_, resolver_))
            entry.request = request;
        rename_others(id, time);
        rename(id, entry, std::move(identity), time);
        if (is_selected_(id))
            detector_.enqueue({id, entry.identity.path});
    }
    rename_others(0, time);
    for (auto& [id, runtimes] : detector_.take_results()) {
        const auto found = groups_.find(id);
        if (found == groups_.end() || runtimes.empty())
            continue;
        Identity identity = found->second.identity;
        identity.runtimes = std::move(runtimes);
        rename(id, found->second, std::move(identity), time);
    }
}

} // namespace ts
