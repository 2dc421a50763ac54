// Passes on the events of the selected groups. A group can come to be selected late, by a new name
// or a new group below it, and then appears as it is at that moment. It stays so until it is
// removed.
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
    // How many times a group that was passed over has come to be selected.
    [[nodiscard]] std::uint64_t late_selections() const { return late_selections_; }

    // The wishes that no group has matched, and some of the groups that there were.
    [[nodiscard]] std::vector<Selector> unmatched() const;
    [[nodiscard]] const std::vector<Identity>& seen() const { return seen_; }

private:
    struct Entry {
        GroupState state; // kept up only until it is selected
        bool selected = false;
    };

    void on_snapshot(const Event& event, const event::Snapshot& snapshot);
    Entry& learn(const GroupState& state);
    bool judge(GroupId id, const Identity& identity);
    [[nodiscard]] bool is_wanted(const Entry& entry) const;
    void admit(Entry& entry, Time time);

    Selection selection_;
    EventSink& sink_;
    std::map<GroupId, Entry> groups_;
    std::map<GroupId, std::string> matches_; // with their paths
    std::vector<bool> matched_;
    std::vector<Identity> seen_;
    std::set<std::pair<GroupId, std::string>> seen_names_;
    std::uint64_t late_selections_ = 0;
};

} // namespace ts
