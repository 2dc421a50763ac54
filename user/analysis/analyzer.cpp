#include "analysis/analyzer.hpp"

#include <utility>

namespace ts {

template <typename AboutGroup> void Analyzer::apply(const Event& event, const AboutGroup& what) {
    if (const auto found = groups_.find(event.group); found != groups_.end())
        found->second.apply(event.time, what);
}

void Analyzer::accept(const Event& event) {
    if (!started_ && !std::holds_alternative<event::Snapshot>(event.what))
        return;
    while (event.time > listener_due_) {
        for (const auto& [id, group] : groups_)
            group.report_open(listener_due_);
        listener_due_ = listener_.on_time(listener_due_);
    }
    std::visit([&](const auto& what) { apply(event, what); }, event.what);
}

void Analyzer::adopt(const GroupState& state, Time time) {
    if (selection_.includes(state.identity.path))
        groups_.try_emplace(state.id, state, time, listener_);
}

void Analyzer::apply(const Event& event, const event::Snapshot& snapshot) {
    listener_.on_clock(snapshot.contents->unix_offset);
    if (!std::exchange(started_, true)) {
        listener_.on_start(event.time, snapshot.contents->host);
        listener_due_ = listener_.on_time(event.time);
    }
    for (const GroupState& state : snapshot.contents->groups)
        adopt(state, event.time);
}

void Analyzer::apply(const Event& /*event*/, const event::Clock& clock) {
    listener_.on_clock(clock.unix_offset);
}

void Analyzer::apply(const Event& event, const event::Loss& loss) {
    if (event.group != 0 && !groups_.contains(event.group))
        return;
    for (auto& [id, group] : groups_) {
        if (loss.interrupts && (event.group == 0 || event.group == id))
            group.interrupt(event.time);
    }
    listener_.on_loss(event.time, loss.lost);
}

void Analyzer::apply(const Event& event, const event::End& /*end*/) {
    for (auto& [id, group] : groups_)
        group.interrupt(event.time);
    listener_.on_end(event.time);
}

void Analyzer::apply(const Event& event, const event::Appeared& appeared) {
    adopt(*appeared.state, event.time);
}

void Analyzer::apply(const Event& event, const event::Removed& /*removed*/) {
    const auto found = groups_.find(event.group);
    if (found == groups_.end())
        return;
    found->second.interrupt(event.time);
    listener_.on_removal(found->second.info(), event.time);
    groups_.erase(found);
}

} // namespace ts
