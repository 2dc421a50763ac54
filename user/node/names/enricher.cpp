#include "node/names/enricher.hpp"

#include <algorithm>

namespace ts {
namespace {

using namespace std::chrono_literals;

// A container runtime creates the cgroup, then writes its files, and then starts the process. That
// process may be a shell that starts the real program. So a new group is checked again, at longer
// and longer intervals.
constexpr Duration first_pause = 100ms;
constexpr Duration longest_pause = 60s;

} // namespace

NameEnricher::Entry& NameEnricher::learn(GroupId id, const std::string& path, Time time) {
    Entry& entry = groups_[id];
    if (entry.identity.path != path) {
        NameResolver::Named named = resolver_.name(path);
        named.identity.runtimes = std::move(entry.identity.runtimes);
        entry = {std::move(named.identity), named.settled, time, first_pause};
    }
    return entry;
}

void NameEnricher::accept(const Event& event) {
    if (const auto* snapshot = std::get_if<event::Snapshot>(&event.what))
        return on_snapshot(event, *snapshot);
    if (const auto* appeared = std::get_if<event::Appeared>(&event.what)) {
        auto state = std::make_shared<GroupState>(*appeared->state);
        state->identity = learn(state->id, state->identity.path, event.time).identity;
        return sink_.accept({event.time, event.group, event::Appeared{std::move(state)}});
    }
    if (const auto* named = std::get_if<event::Named>(&event.what))
        return sink_.accept({event.time, 0,
                             event::Named{std::make_shared<NamedCgroup>(
                                 NamedCgroup{named->cgroup->id, name_other(*named->cgroup)})}});
    if (const auto* renamed = std::get_if<event::Renamed>(&event.what)) {
        const Entry& entry = learn(event.group, renamed->identity->path, event.time);
        return sink_.accept(
            {event.time, event.group, event::Renamed{std::make_shared<Identity>(entry.identity)}});
    }
    sink_.accept(event);
    if (std::holds_alternative<event::Clock>(event.what)) {
        look_again(event.time);
    } else if (std::holds_alternative<event::Removed>(event.what)) {
        groups_.erase(event.group);
    } else if (std::holds_alternative<event::LimitSet>(event.what)) {
        if (const auto found = groups_.find(event.group); found != groups_.end())
            found->second.due = std::min(found->second.due, event.time + 1s);
    }
}

// A name that becomes known later is found at the next snapshot. Every stream ends with a snapshot.
Identity NameEnricher::name_other(const NamedCgroup& cgroup) {
    return resolver_.name(cgroup.identity.path).identity;
}

void NameEnricher::on_snapshot(const Event& event, const event::Snapshot& snapshot) {
    auto contents = std::make_shared<event::Snapshot::Contents>(*snapshot.contents);
    for (auto state = contents->groups.rbegin(); state != contents->groups.rend(); ++state)
        state->identity = learn(state->id, state->identity.path, event.time).identity;
    for (NamedCgroup& other : contents->others)
        other.identity = name_other(other);
    sink_.accept({event.time, 0, event::Snapshot{std::move(contents)}});
    look_again(event.time);
    resolver_.forget_old_names();
}

void NameEnricher::rename(GroupId id, Entry& entry, Identity identity, Time time) {
    if (identity == entry.identity)
        return;
    entry.identity = std::move(identity);
    sink_.accept({time, id, event::Renamed{std::make_shared<Identity>(entry.identity)}});
}

// Known names and language runtimes are never cleared, because the files and the processes
// disappear before their cgroup does.
void NameEnricher::look_again(Time time) {
    resolver_.refresh();
    for (auto& [id, entry] : groups_) {
        if (time < entry.due)
            continue;
        entry.due = time + entry.pause;
        entry.pause = std::min(2 * entry.pause, longest_pause);
        if (!entry.settled) {
            NameResolver::Named named = resolver_.name(entry.identity.path);
            entry.settled = named.settled;
            named.identity.runtimes = entry.identity.runtimes;
            if (named.identity.labels.size() > entry.identity.labels.size())
                rename(id, entry, std::move(named.identity), time);
        }
        if (wanted_(id))
            detector_.ask({id, entry.identity.path});
    }
    for (auto& [id, runtimes] : detector_.take_answers()) {
        const auto found = groups_.find(id);
        if (found == groups_.end() || runtimes.empty())
            continue;
        Identity identity = found->second.identity;
        identity.runtimes = std::move(runtimes);
        rename(id, found->second, std::move(identity), time);
    }
}

} // namespace ts
