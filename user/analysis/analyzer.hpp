// The stream of events, turned into findings about the selected groups.
#pragma once

#include "analysis/group_analysis.hpp"
#include "analysis/selection.hpp"

#include <map>

namespace ts {

class Analyzer : public EventSink {
public:
    Analyzer(Selection selection, Listener& listener)
        : selection_(std::move(selection)), listener_(listener) {}

    // Events before the first snapshot are passed over.
    void accept(const Event& event) override;

private:
    void apply(const Event& event, const event::Snapshot& snapshot);
    void apply(const Event& event, const event::Clock& clock);
    void apply(const Event& event, const event::Loss& loss);
    void apply(const Event& event, const event::End& end);
    void apply(const Event& event, const event::Appeared& appeared);
    void apply(const Event& event, const event::Removed& removed);
    template <typename AboutGroup> void apply(const Event& event, const AboutGroup& what);

    void adopt(const GroupState& state, Time time);

    Selection selection_;
    Listener& listener_;
    std::map<GroupId, GroupAnalysis> groups_; // ordered, so that output is the same in each replay
    bool started_ = false;
    Time listener_due_ = Time::max();
};

} // namespace ts
