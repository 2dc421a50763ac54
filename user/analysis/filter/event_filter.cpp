#include "analysis/filter/event_filter.hpp"

#include "analysis/filter/state_tracker.hpp"
#include "domain/cgroup_path.hpp"

#include <algorithm>

namespace ts {
namespace {

constexpr std::size_t max_seen = 4096;

} // namespace

EventFilter::EventFilter(Selection selection, EventSink& sink)
    : selection_(std::move(selection)), sink_(sink), matched_(selection_.selectors.size()) {}

bool EventFilter::is_selected(GroupId id) const {
    const auto found = groups_.find(id);
    return selection_.selectors.empty() || (found != groups_.end() && found->second.selected);
}

std::vector<Selector> EventFilter::unmatched() const {
    std::vector<Selector> selectors;
    for (std::size_t i = 0; i < matched_.size(); ++i) {
        if (!matched_[i])
            selectors.push_back(selection_.selectors[i]);
    }
    return selectors;
}

void EventFilter::accept(const Event& event) {
    if (selection_.selectors.empty())
        return sink_.accept(event);
    filter(event);
}

void EventFilter::filter(const Event& event) {
    if (const auto* snapshot = std::get_if<event::Snapshot>(&event.what))
        return on_snapshot(event, *snapshot);
    if (const auto* appeared = std::get_if<event::Appeared>(&event.what))
        return select_if_wanted(update_group(*appeared->state), event.time);
    if (const auto* named = std::get_if<event::Named>(&event.what);
        named && match_selectors(named->cgroup->id, named->cgroup->identity)) {
        for (auto& [id, entry] : groups_) {
            if (!entry.selected)
                select_if_wanted(entry, event.time);
        }
    }
    if (event.group == 0) {
        if (std::holds_alternative<event::Loss>(event.what)) {
            for (auto& [id, entry] : groups_)
                apply_event(entry.state, event);
        }
        return sink_.accept(event);
    }

    const auto found = groups_.find(event.group);
    if (found == groups_.end())
        return;
    Entry& entry = found->second;
    const bool renamed = std::holds_alternative<event::Renamed>(event.what);
    if (entry.selected)
        sink_.accept(event);
    if (!entry.selected || renamed)
        apply_event(entry.state, event);
    if (renamed) {
        match_selectors(event.group, entry.state.identity);
        select_if_wanted(entry, event.time);
    } else if (std::holds_alternative<event::Removed>(event.what)) {
        groups_.erase(found);
        matches_.erase(event.group);
    }
}

void EventFilter::on_snapshot(const Event& event, const event::Snapshot& snapshot) {
    const event::Snapshot::Contents& all = *snapshot.contents;
    std::map<GroupId, Entry> listed;
    for (const GroupState& state : all.groups) {
        update_group(state);
        listed.insert(groups_.extract(state.id));
    }
    groups_ = std::move(listed);
    std::erase_if(matches_, [&](const auto& match) { return !groups_.contains(match.first); });
    // A member cgroup with no limit is not a group, but selecting it selects the limits above it.
    for (const NamedCgroup& other : all.others)
        match_selectors(other.id, other.identity);

    auto filtered = std::make_shared<event::Snapshot::Contents>(
        event::Snapshot::Contents{all.host, all.unix_offset, {}, all.others});
    for (auto& [id, entry] : groups_) {
        if (!entry.selected && is_wanted(entry)) {
            entry.selected = true;
            ++late_selections_;
        }
        if (entry.selected)
            filtered->groups.push_back(entry.state);
    }
    sink_.accept({event.time, 0, event::Snapshot{std::move(filtered), snapshot.lead_in}});
}

EventFilter::Entry& EventFilter::update_group(const GroupState& state) {
    const auto [found, is_new] = groups_.try_emplace(state.id);
    Entry& entry = found->second;
    const bool same_name = !is_new && entry.state.identity == state.identity;
    entry.state = state;
    if (!same_name)
        match_selectors(state.id, state.identity);
    return entry;
}

bool EventFilter::match_selectors(GroupId id, const Identity& identity) {
    if (seen_.size() < max_seen && seen_names_.emplace(id, identity.name).second)
        seen_.push_back(identity);
    for (std::size_t i = 0; i < matched_.size(); ++i) {
        if (selection_.selectors[i].matches(identity)) {
            matched_[i] = true;
            matches_[id] = identity.path;
        }
    }
    return matches_.contains(id);
}

bool EventFilter::is_wanted(const Entry& entry) const {
    const std::string& path = entry.state.identity.path;
    const auto is_related = [&](const auto& match) {
        return is_within(path, match.second) ||
               (selection_.with_ancestors && is_within(match.second, path));
    };
    return std::ranges::any_of(matches_, is_related) ||
           (selection_.with_ancestors &&
            std::ranges::any_of(selection_.selectors, [&](const Selector& selector) {
                return selector.is_descendant_of(path);
            }));
}

// Selects the group if it is wanted. If it matches a selector, the groups above and below it are
// selected too. Parents have lower ids, so they are sent first.
void EventFilter::select_if_wanted(Entry& entry, Time time) {
    const bool matches = matches_.contains(entry.state.id);
    if (!matches && !is_wanted(entry))
        return;
    const std::string& path = entry.state.identity.path;
    for (auto& [id, other] : groups_) {
        const std::string& other_path = other.state.identity.path;
        const bool related = is_within(other_path, path) ||
                             (selection_.with_ancestors && is_within(path, other_path));
        if (other.selected || !(&other == &entry || (matches && related)))
            continue;
        other.selected = true;
        ++late_selections_;
        sink_.accept({time, id, event::Appeared{std::make_shared<GroupState>(other.state)}});
    }
}

} // namespace ts
