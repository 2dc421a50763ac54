#include "sizing/meters.hpp"

#include "domain/caveats.hpp"
#include "domain/cgroup_path.hpp"

namespace ts::sizing {
namespace {

using namespace std::chrono_literals;

bool is_same_container(const Identity& one, const Identity& other) {
    const std::string_view id = one.label("container_id");
    return !id.empty() && id == other.label("container_id");
}

bool is_inside_container(const Identity& inner, const Identity& outer) {
    return inner.path != outer.path && is_within(inner.path, outer.path) &&
           is_same_container(inner, outer);
}

} // namespace

bool can_be_sized(const GroupInfo& group) {
    const Identity& identity = group.identity;
    const bool is_pod =
        !identity.label("pod_uid").empty() && identity.label("container_id").empty();
    return !is_pod && identity.label("container") != "POD" && group.sandbox == Sandbox::none &&
           sandbox_of(identity) == Sandbox::none;
}

void Meters::set_path(GroupId cgroup, std::string path) {
    paths_[cgroup] = std::move(path);
    run_meters_.erase(cgroup);
}

void Meters::forget_path(GroupId cgroup) {
    paths_.erase(cgroup);
    run_meters_.erase(cgroup);
}

bool Meters::add_run(const CpuRun& run) {
    auto found = run_meters_.find(run.cgroup);
    if (found == run_meters_.end()) {
        const auto path = paths_.find(run.cgroup);
        if (path == paths_.end())
            return false;
        found = run_meters_.try_emplace(run.cgroup).first;
        for (auto& [id, entry] : entries_) {
            if (is_within(path->second, entry.group.identity.path))
                found->second.push_back(&entry.meter);
        }
    }
    for (Meter* meter : found->second)
        meter->add_run(run);
    return true;
}

// A meter holds only a minute of runs, so it would take the rest of a long pause for idle time.
void Meters::set_runs_known_until(Time time) {
    if (time - std::exchange(runs_known_until_, time).value_or(time) > 30s)
        distrust_until(time);
}

void Meters::on_start(Time start, const Host& host) {
    start_ = start;
    on_caveats(host.caveats);
}

void Meters::on_caveats(const std::vector<std::string>& caveats) {
    stalls_are_hidden_ = hides_stalls(caveats);
}

// Dropped records can hide stalls until the next state dump, which comes within a second.
void Meters::on_loss(Time time, const Losses& lost) {
    if (lost.events > 0 || lost.probe_misses > 0)
        distrust_until(time + 1s);
}

Time Meters::on_time(Time now) {
    if (stalls_are_hidden_)
        distrust_until(now);
    const Time until = std::min(now, runs_known_until_.value_or(now)) - delay;
    for (auto& [id, entry] : entries_) {
        entry.meter.skip(std::min(until, distrusted_until_));
        sink_.on_reading(entry.group, entry.meter.read(until));
    }
    return now + 1s;
}

void Meters::erase_if(Time time, const std::function<bool(const GroupInfo&)>& test) {
    std::erase_if(entries_, [&](const auto& one) {
        const bool erases = test(one.second.group);
        if (erases)
            sink_.on_sizing_end(one.second.group, time);
        return erases;
    });
    run_meters_.clear();
    stall_meters_.clear();
}

// A container has one meter, which is that of its outermost cgroup.
void Meters::on_group(const GroupInfo& group, Time time) {
    erase_if(time, [&](const GroupInfo& other) {
        return other.id == group.id ? !can_be_sized(group)
                                    : is_inside_container(other.identity, group.identity);
    });
    if (!can_be_sized(group) || std::ranges::any_of(entries_, [&](const auto& one) {
            return is_inside_container(group.identity, one.second.group.identity);
        }))
        return;
    // On cgroup v1, a cgroup can be renamed.
    if (const auto path = paths_.find(group.id); path != paths_.end())
        path->second = group.identity.path;
    const Time start = std::max(start_, time);
    entries_.try_emplace(group.id, Entry{{}, Meter(start, start > start_)});
    on_limit(group, time);
}

void Meters::on_limit(const GroupInfo& group, Time time) {
    const auto found = entries_.find(group.id);
    if (found == entries_.end())
        return;
    Entry& entry = found->second;
    entry.group = group;
    sink_.on_sized_group(entry.group, time);
}

void Meters::on_removal(const GroupInfo& group, Time time) {
    if (const auto found = entries_.find(group.id); found != entries_.end()) {
        Meter& meter = found->second.meter;
        meter.skip(std::min(time, distrusted_until_));
        sink_.on_reading(group, meter.finish(time));
    }
    erase_if(time, [&](const GroupInfo& other) { return other.id == group.id; });
}

// A limit above a container stalls it too, and so does a limit on a cgroup inside it.
void Meters::on_stall(const GroupInfo& group, const Stall& stall) {
    const auto [found, is_new] = stall_meters_.try_emplace(group.id);
    for (auto next = entries_.begin(); is_new && next != entries_.end(); ++next) {
        const Identity& identity = next->second.group.identity;
        if (is_within(identity.path, group.identity.path) ||
            is_same_container(identity, group.identity))
            found->second.push_back(&next->second.meter);
    }
    for (Meter* meter : found->second)
        meter->add_stall(stall.start, stall.end);
}

void Meters::on_open_stall(const GroupInfo& group, const Stall& stall,
                           const std::optional<Freeze>& /*freeze*/) {
    on_stall(group, stall);
}

} // namespace ts::sizing
