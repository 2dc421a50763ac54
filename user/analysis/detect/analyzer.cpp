#include "analysis/detect/analyzer.hpp"

#include "domain/cgroup_path.hpp"
#include "domain/merged_limits.hpp"

#include <algorithm>
#include <utility>

namespace ts {

GroupAnalysis* Analyzer::find(GroupId id) {
    return cache_.find(groups_, id);
}

template <typename GroupEvent> void Analyzer::apply(const Event& event, const GroupEvent& what) {
    if (GroupAnalysis* group = find(event.group))
        group->apply(event.time, what);
}

void Analyzer::accept(const Event& event) {
    if (!host_ && !std::holds_alternative<event::Snapshot>(event.what))
        return;
    if (event.time > listener_due_)
        report_times_before(event.time);
    std::visit([this, &event](const auto& what) { apply(event, what); }, event.what);
}

void Analyzer::report_times_before(Time time) {
    while (time > listener_due_) {
        for (const auto& [id, group] : groups_)
            group.report_open(listener_due_);
        listener_due_ = listener_.on_time(listener_due_);
    }
}

void Analyzer::apply(const Event& event, const event::Snapshot& snapshot) {
    const event::Snapshot::Contents& contents = *snapshot.contents;
    apply(event, event::Clock{contents.unix_offset});
    pending_losses_ = {};
    snapshot_time_ = event.time;
    if (!host_) {
        host_ = contents.host;
        if (!snapshot.lead_in)
            apply(event, event::Begin{});
    } else if (host_->caveats != contents.host.caveats) {
        host_->caveats = contents.host.caveats;
        current_listener_->on_caveats(host_->caveats);
    }

    previous_names_ = std::exchange(names_, {});
    for (const NamedCgroup& other : contents.others)
        remember_name(other);

    std::vector<GroupId> listed;
    for (const GroupState& state : contents.groups) {
        listed.push_back(state.id);
        if (GroupAnalysis* known = find(state.id); known == nullptr)
            add_group(state, event.time);
        else if (known->restore_from_snapshot(event.time, state))
            update_merges(*known, event.time);
    }
    // A group that the snapshot does not list was removed in a missing part of the trace.
    std::ranges::sort(listed);
    for (auto next = groups_.begin(); next != groups_.end();) {
        if (const GroupId id = next++->first; !std::ranges::binary_search(listed, id))
            remove(id, event.time);
    }
}

void Analyzer::apply(const Event& event, const event::Begin& /*begin*/) {
    current_listener_ = &listener_;
    listener_.on_clock(unix_offset_);
    listener_.on_start(event.time, *host_);
    listener_due_ = listener_.on_time(event.time);
    for (auto& [id, group] : groups_)
        group.begin(event.time);
    if (pending_losses_ != Losses{})
        listener_.on_loss(event.time, pending_losses_);
}

void Analyzer::apply(const Event& /*event*/, const event::Clock& clock) {
    unix_offset_ = clock.unix_offset;
    current_listener_->on_clock(unix_offset_);
}

void Analyzer::apply(const Event& event, const event::Loss& loss) {
    if (loss.interrupts) {
        pending_losses_ += loss.lost;
        for (auto& [id, group] : groups_) {
            if (event.group == 0 || event.group == id)
                group.interrupt(event.time);
        }
    }
    current_listener_->on_loss(event.time, loss.lost);
}

void Analyzer::apply(const Event& /*event*/, const event::LostSamples& lost) {
    current_listener_->on_lost_samples(lost.count);
}

// Samples are held until their period ends, and in a damaged trace that may never happen.
void Analyzer::apply(const Event& event, const event::Sample& sample) {
    constexpr std::size_t max_held_frames = 1U << 20U;
    if (GroupAnalysis* group = find(event.group))
        group->apply(event.time, sample);
    if ((frames_since_check_ += sample.stack->frames.size()) < max_held_frames / 4)
        return;
    frames_since_check_ = 0;
    std::size_t held = 0;
    for (const auto& [id, group] : groups_)
        held += group.held_frames();
    if (held < max_held_frames)
        return;
    for (auto& [id, group] : groups_)
        group.flush_samples();
}

void Analyzer::apply(const Event& event, const event::End& end) {
    for (auto& [id, group] : groups_)
        group.interrupt(event.time);
    current_listener_->on_end(event.time, end);
}

void Analyzer::apply(const Event& event, const event::Appeared& appeared) {
    add_group(*appeared.state, event.time);
}

void Analyzer::apply(const Event& event, const event::Renamed& renamed) {
    if (GroupAnalysis* group = find(event.group)) {
        group->apply(event.time, renamed);
        update_merges(*group, event.time);
    }
}

void Analyzer::apply(const Event& event, const event::LimitSet& set) {
    if (GroupAnalysis* group = find(event.group)) {
        group->apply(event.time, set);
        update_merges(*group, event.time);
    }
}

void Analyzer::apply(const Event& event, const event::TimerFired& timer) {
    GroupAnalysis* group = find(event.group);
    if (group == nullptr)
        return;
    if (const auto found = possible_merges_.find(event.group); found != possible_merges_.end()) {
        auto& [container, outside_work] = found->second;
        if (!has_threads_)
            outside_work.compare_totals(group->cpu_time(), groups_.at(container).cpu_time());
        const bool stalled_without_container =
            group->is_stalled_by_own_limit() && !groups_.at(container).has_run();
        if (outside_work.end_period(group->info().limit, stalled_without_container))
            update_merges(*group, event.time);
    }
    group->apply(event.time, timer);
}

void Analyzer::count_outside_work(GroupId id, const event::Usage& usage) {
    const auto found = possible_merges_.find(id);
    if (found == possible_merges_.end())
        return;
    auto& [container, outside_work] = found->second;
    if (usage.member == id || usage.member == container)
        outside_work.add(usage.times.cpu, usage.member == id);
    else if (const auto& member = name_of(usage.member))
        outside_work.add(usage.times.cpu,
                         !is_within(member->path, groups_.at(container).info().identity.path));
}

void Analyzer::remember_name(const NamedCgroup& cgroup) {
    constexpr std::size_t max_names = 1U << 16U;
    if (names_.size() >= max_names)
        previous_names_ = std::exchange(names_, {});
    const std::shared_ptr<const Identity>& known = name_of(cgroup.id);
    names_[cgroup.id] =
        known && *known == cgroup.identity ? known : std::make_shared<Identity>(cgroup.identity);
}

const std::shared_ptr<const Identity>& Analyzer::name_of(GroupId id) const {
    static const std::shared_ptr<const Identity> unknown;
    for (const Names* names : {&names_, &previous_names_}) {
        if (const auto found = names->find(id); found != names->end())
            return found->second;
    }
    return unknown;
}

void Analyzer::apply(const Event& /*event*/, const event::Named& named) {
    remember_name(*named.cgroup);
}

void Analyzer::apply(const Event& event, const event::Usage& usage) {
    count_outside_work(event.group, usage);
    if (const GroupAnalysis* group = find(event.group))
        current_listener_->on_usage(group->info(), event.time,
                                    {usage, name_of(usage.member == event.group ? 0 : usage.member),
                                     group->period_has_stalled()});
}

void Analyzer::apply(const Event& event, const event::NeighbourWait& neighbour) {
    if (const GroupAnalysis* group = find(event.group))
        current_listener_->on_neighbour_wait(group->info(), neighbour, name_of(neighbour.cgroup));
}

void Analyzer::add_group(const GroupState& state, Time time) {
    if (const auto [found, is_new] =
            groups_.try_emplace(state.id, state, time, current_listener_, *host_);
        is_new)
        update_merges(found->second, time);
}

// A group stays in the pod that it was first seen in. That ensures that a merge ends when either of
// its two groups is removed.
void Analyzer::update_merges(GroupAnalysis& changed, Time time, bool is_removal) {
    const GroupId id = changed.info().id;
    if (const std::string key(pod_key_of(changed.info().identity));
        !key.empty() && pod_keys_.emplace(id, key).second)
        pods_[key].push_back(&changed);
    const auto key = pod_keys_.find(id);
    if (key == pod_keys_.end())
        return changed.set_sandbox(sandbox_of(changed.info().identity), time);
    std::vector<GroupAnalysis*>& pod = pods_[key->second];
    std::vector<MergeCandidate> candidates;
    for (const GroupAnalysis* group : pod) {
        if (!is_removal || group != &changed)
            candidates.push_back({group->info().id, &group->info().identity, group->info().limit});
    }
    const Sandbox sandbox = sandbox_among(candidates);
    std::map<GroupId, GroupId> merges = merges_among(candidates);
    for (GroupAnalysis* group : pod) {
        const GroupId outer = group->info().id;
        bool works_outside = sandbox != Sandbox::none;
        if (const auto merge = merges.find(outer); merge == merges.end()) {
            possible_merges_.erase(outer);
        } else {
            const auto [entry, is_new] = possible_merges_.try_emplace(outer);
            PossibleMerge& possible = entry->second;
            if (is_new && time > snapshot_time_)
                possible.outside_work.ignore_this_period();
            possible.container = merge->second;
            works_outside = possible.outside_work.is_much();
        }
        if (works_outside) {
            merges.erase(outer);
            group->take_back_stall(time);
        }
        group->set_sandbox(sandbox, time);
    }
    for (GroupAnalysis* group : pod) {
        const auto merge = merges.find(group->info().id);
        const bool is_pod = group->info().identity.label("container_id").empty();
        group->merge_into(merge != merges.end() ? find(merge->second) : nullptr, is_pod ? 1 : 2,
                          time, is_removal);
        group->set_related(
            std::ranges::any_of(merges,
                                [&](const auto& one) { return one.second == group->info().id; }),
            has_limit_below({group->info().id, &group->info().identity, {}}, candidates));
    }
    if (is_removal) {
        std::erase(pod, &changed);
        if (pod.empty())
            pods_.erase(key->second);
        pod_keys_.erase(key);
    }
}

void Analyzer::apply(const Event& event, const event::Removed& /*removed*/) {
    remove(event.group, event.time);
}

void Analyzer::remove(GroupId id, Time time) {
    GroupAnalysis* group = find(id);
    if (group == nullptr)
        return;
    group->interrupt(time);
    update_merges(*group, time, true);
    current_listener_->on_removal(group->info(), time);
    cache_.forget(id);
    groups_.erase(id);
}

} // namespace ts
