#include "predict/demand/extractor.hpp"

#include "domain/cgroup_path.hpp"
#include "predict/demand/group_tracker.hpp"

#include <algorithm>
#include <utility>

namespace ts {
namespace {

// All the groups together keep at most this many entries, of about 32 bytes each.
constexpr std::size_t max_entries = 2'000'000;
constexpr std::size_t min_budget = 500;
constexpr std::size_t events_between_checks = 200'000;
constexpr std::size_t max_ended_groups = 4096;

} // namespace

DemandExtractor::DemandExtractor(std::size_t budget)
    : full_budget_(budget), budget_(budget), slices_by_phase_(64) {}

DemandExtractor::~DemandExtractor() = default;

EventSink& DemandExtractor::take_requests_from_log() {
    uses_log_ = true;
    return log_sink_;
}

void DemandExtractor::LogSink::accept(const Event& event) {
    const auto* request = std::get_if<event::Request>(&event.what);
    if (request == nullptr)
        return;
    if (const auto found = owner.groups_.find(event.group); found != owner.groups_.end())
        found->second.tracker->apply(event.time, *request);
}

template <typename What>
void DemandExtractor::apply(Entry& entry, const Event& event, const What& what) {
    GroupTracker& tracker = *entry.tracker;
    if constexpr (std::is_same_v<What, event::Waiting>) {
        tracker.set_waiting(event.time, event.group, what);
        for (const GroupId id : entry.descendants)
            cache_.find(groups_, id)->tracker->set_waiting(event.time, event.group, what);
    } else if constexpr (std::is_same_v<What, event::Loss>) {
        if (what.interrupts)
            tracker.interrupt(event.time);
    } else if constexpr (std::is_same_v<What, event::Removed>) {
        remove_group(event.group, event.time, true);
    } else if (!std::is_same_v<What, event::Request> || !uses_log_) {
        tracker.apply(event.time, what);
    }
    if (std::is_same_v<What, event::Granted> && host_.tick > Duration()) {
        const auto tick = static_cast<std::uint64_t>(host_.tick.count());
        const auto phase = static_cast<std::uint64_t>(event.time.time_since_epoch().count()) % tick;
        ++slices_by_phase_[phase * slices_by_phase_.size() / tick % slices_by_phase_.size()];
    }
}

void DemandExtractor::accept(const Event& event) {
    now_ = event.time;
    if (++events_since_check_ == events_between_checks)
        bound_memory();
    if (const auto* appeared = std::get_if<event::Appeared>(&event.what))
        return add_group(*appeared->state, event.time);
    if (event.group == 0)
        return accept_for_all_groups(event);
    if (Entry* entry = cache_.find(groups_, event.group))
        std::visit([this, entry, &event](const auto& what) { apply(*entry, event, what); },
                   event.what);
}

void DemandExtractor::accept_for_all_groups(const Event& event) {
    if (const auto* snapshot = std::get_if<event::Snapshot>(&event.what)) {
        if (!std::exchange(has_started_, true)) {
            host_ = snapshot->contents->host;
            unix_offset_ = snapshot->contents->unix_offset;
        }
        for (const GroupState& state : snapshot->contents->groups)
            add_group(state, event.time);
    } else if (std::holds_alternative<event::Begin>(event.what)) {
        ended_.clear();
        for (const auto& [id, entry] : groups_)
            entry.tracker->restart(event.time, budget_);
    } else if (std::holds_alternative<event::End>(event.what)) {
        while (!groups_.empty())
            remove_group(groups_.begin()->first, event.time, false);
    } else if (const auto* loss = std::get_if<event::Loss>(&event.what); loss && loss->interrupts) {
        for (const auto& [id, entry] : groups_)
            entry.tracker->interrupt(event.time);
    }
}

void DemandExtractor::add_group(const GroupState& state, Time time) {
    if (!has_started_ || groups_.contains(state.id))
        return;
    Entry entry{std::make_unique<GroupTracker>(state, time, host_, budget_)};
    for (auto& [id, other] : groups_) {
        if (is_within(state.identity.path, other.tracker->path()))
            other.descendants.push_back(state.id);
        else if (is_within(other.tracker->path(), state.identity.path))
            entry.descendants.push_back(id);
    }
    groups_.emplace(state.id, std::move(entry));
}

void DemandExtractor::remove_group(GroupId id, Time time, bool is_removed) {
    cache_.forget(id);
    std::unique_ptr<GroupTracker>& tracker = ended_[id] =
        std::move(groups_.extract(id).mapped().tracker);
    tracker->finish(time, is_removed);
    if (!is_removed)
        return;
    for (auto& [other_id, other] : groups_)
        std::erase(other.descendants, id);
    if (ended_.size() > max_ended_groups)
        ended_.erase(std::ranges::min_element(
            ended_, {}, [](const auto& one) { return one.second->stalled(); }));
}

void DemandExtractor::bound_memory() {
    events_since_check_ = 0;
    std::vector<Sampler*> samplers;
    samplers.reserve(groups_.size() + ended_.size());
    for (const auto& [id, entry] : groups_)
        samplers.push_back(&entry.tracker->sampler());
    for (const auto& [id, tracker] : ended_)
        samplers.push_back(&tracker->sampler());
    std::size_t entries = 0;
    for (const Sampler* sampler : samplers)
        entries += sampler->entries();
    if (entries <= max_entries)
        return;
    budget_ = std::max(budget_ * 3 / 4, min_budget);
    for (Sampler* sampler : samplers)
        sampler->set_budget(budget_);
}

TraceDemand DemandExtractor::demand_around(GroupId id) {
    std::map<GroupId, GroupTracker*> trackers;
    for (const auto& [one, tracker] : ended_)
        trackers[one] = tracker.get();
    for (const auto& [one, entry] : groups_)
        trackers[one] = entry.tracker.get();

    // Most slices are taken on a tick.
    const auto most_common = std::ranges::max_element(slices_by_phase_) - slices_by_phase_.begin();
    TraceDemand demand{host_,
                       unix_offset_,
                       Time(host_.tick * most_common / std::ssize(slices_by_phase_)),
                       full_budget_,
                       {}};
    if (uses_log_)
        demand.host.requests = RequestSource::log;
    if (!trackers.contains(id))
        return demand;
    std::string_view top = trackers.at(id)->path();
    for (const auto& [other, tracker] : trackers) {
        if (tracker->has_limit() && is_within(top, tracker->path()))
            top = tracker->path();
    }
    for (const auto& [other, tracker] : trackers) {
        if (is_within(tracker->path(), top))
            demand.groups[other] = tracker->demand_until(now_);
    }
    return demand;
}

} // namespace ts
