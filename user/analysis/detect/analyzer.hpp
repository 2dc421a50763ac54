// The stream of events, turned into findings.
#pragma once

#include "analysis/detect/group_analysis.hpp"

#include <array>
#include <map>
#include <unordered_map>

namespace ts {

class Analyzer : public EventSink {
public:
    explicit Analyzer(Listener& listener) : listener_(listener) {}
    Analyzer(const Analyzer&) = delete;
    Analyzer& operator=(const Analyzer&) = delete;
    ~Analyzer() override = default;

    // Events before the first snapshot are passed over.
    void accept(const Event& event) override;

private:
    void apply(const Event& event, const event::Snapshot& snapshot);
    void apply(const Event& event, const event::Begin& begin);
    void apply(const Event& event, const event::Clock& clock);
    void apply(const Event& event, const event::Loss& loss);
    void apply(const Event& event, const event::End& end);
    void apply(const Event& event, const event::Appeared& appeared);
    void apply(const Event& event, const event::Removed& removed);
    void apply(const Event& event, const event::Renamed& renamed);
    void apply(const Event& event, const event::LimitSet& set);
    void apply(const Event& event, const event::Named& named);
    void apply(const Event& event, const event::Usage& usage);
    void apply(const Event& event, const event::NeighbourWait& neighbour);
    template <typename AboutGroup> void apply(const Event& event, const AboutGroup& what);

    GroupAnalysis* find(GroupId id);
    [[nodiscard]] const std::shared_ptr<const Identity>& name_of(GroupId id) const;
    void learn(const NamedCgroup& cgroup);
    void adopt(const GroupState& state, Time time);
    void update_merges(GroupAnalysis& changed, Time time, bool leaving = false);
    void remove(GroupId id, Time time);

    Listener& listener_;
    Listener null_listener_;
    Listener* current_listener_ = &null_listener_;
    Time listener_due_ = Time::max();

    std::map<GroupId, GroupAnalysis> groups_; // ordered, so that output is the same in each replay
    std::array<GroupAnalysis*, 1021> recent_{}; // by id, in front of that

    std::map<std::string, std::vector<GroupAnalysis*>> families_; // see folding.hpp
    std::map<GroupId, std::string> family_keys_;

    // Of members and rivals. A period can end after the snapshot that no longer lists one.
    using Names = std::unordered_map<GroupId, std::shared_ptr<const Identity>>;
    Names names_;
    Names former_names_;

    std::optional<Host> host_; // from the first snapshot on
    Duration unix_offset_{};
    Losses pending_losses_; // in a lead-in: what has interrupted analysis since the last snapshot
};

} // namespace ts
