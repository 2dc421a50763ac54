// An EventFilter passes on the events of the selected groups. A group can be selected late, because
// it gets a new name or a new group below it. It then appears with its state at that moment, and
// stays selected until it is removed.
#pragma once

#include "domain/selector.hpp"

#include <map>
#include <set>

namespace ts {

class EventFilter : public EventSink {
public:
    EventFilter(Selection selection, EventSink& sink);

    void accept(const Event& event) override;

    [[nodiscard]] bool is_selected(GroupId id) const;
    // Returns false until the group's first event has arrived.
    [[nodiscard]] bool has_decided_on(GroupId id) const {
        return selection_.selectors.empty() || groups_.contains(id);
    }
    // Returns how many groups were selected after they had been ignored.
    [[nodiscard]] std::uint64_t late_selections() const { return late_selections_; }

    // These return the selectors that no group has matched, and some of the groups that were seen.
    [[nodiscard]] std::vector<Selector> unmatched() const;
    [[nodiscard]] const std::vector<Identity>& seen() const { return seen_; }

private:
    struct Entry {
        GroupState state; // This is updated only until the group is selected.
        bool selected = false;
    };

    [[gnu::noinline]] void filter(const Event& event);
    void on_snapshot(const Event& event, const event::Snapshot& snapshot);
    Entry& update_group(const GroupState& state);
    bool match_selectors(GroupId id, const Identity& identity);
    [[nodiscard]] bool is_wanted(const Entry& entry) const;
    void select_if_wanted(Entry& entry, Time time);

    Selection selection_;
    EventSink& sink_;
    std::map<GroupId, Entry> groups_;
    std::map<GroupId, std::string> matches_; // These are the matching cgroups and their paths.
    std::vector<bool> matched_;
    std::vector<Identity> seen_;
    std::set<std::pair<GroupId, std::string>> seen_names_;
    std::uint64_t late_selections_ = 0;
};

} // namespace ts
