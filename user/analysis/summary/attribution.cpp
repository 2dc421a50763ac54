#include "analysis/summary/attribution.hpp"

#include <tuple>
#include <utility>

namespace ts {

void CgroupTimes::add(GroupId id, const std::shared_ptr<const Identity>& identity,
                      const ThreadTimes& times) {
    constexpr std::size_t entries_kept = 64;
    Entry& entry = entries_[id];
    if (identity && entry.identity != identity)
        entry.identity = identity;
    entry.times += times;
    if (entries_.size() <= 2 * entries_kept)
        return;
    const auto all = ranked(*this);
    entries_.clear();
    for (std::size_t i = 0; i < all.size(); ++i) {
        const auto& [cgroup_id, cgroup] = all[i];
        entries_
            .try_emplace(i < entries_kept ? cgroup_id : 0,
                         Entry{i < entries_kept ? cgroup.identity : nullptr, {}})
            .first->second.times += cgroup.times;
    }
}

void CgroupTimes::merge(const CgroupTimes& other) {
    for (const auto& [id, entry] : other.entries_)
        add(id, entry.identity, entry.times);
}

void Attribution::add(const GroupInfo& group, const ThreadUsage& use) {
    const event::Usage& usage = use.usage;
    ThreadTimes times{usage.times, use.in_stalled_period ? usage.times.cpu : Duration()};
    // Waits for the merged limit count as this group's stalls too.
    if (group.has_merged_limit)
        times.stalled += std::exchange(times.other_limit_wait, {});
    total += times;
    threads.add(usage.thread, 0, times);
    if (usage.member != group.id)
        members.add(usage.member, use.cgroup, times);
}

void Attribution::merge(const Attribution& other) {
    total += other.total;
    threads.merge(other.threads);
    members.merge(other.members);
    neighbours.merge(other.neighbours);
}

std::vector<ThreadGroup> roll_up(const Attribution& attribution, RollUp by,
                                 Duration ThreadTimes::*measure) {
    std::map<std::tuple<std::uint32_t, std::uint32_t, Time, std::string>, ThreadGroup>
        thread_groups;
    for (const auto& entry : attribution.threads.entries()) {
        Thread thread = *entry.thread;
        if (by == RollUp::name)
            thread = {0, 0, {}, name_stem(thread.comm)};
        else if (by == RollUp::process && thread.pid != 0)
            thread = {thread.pid, 0, {}, {}};
        ThreadGroup& thread_group =
            thread_groups
                .try_emplace({thread.pid, thread.tid, thread.started, thread.comm},
                             ThreadGroup{thread, 0, {}})
                .first->second;
        // A process has the name of its main thread.
        if (by == RollUp::process &&
            (thread_group.thread.comm.empty() || entry.thread->tid == entry.thread->pid))
            thread_group.thread.comm = entry.thread->comm;
        thread_group.threads = thread_group.threads && entry.thread->tid != 0
                                   ? std::optional(*thread_group.threads + 1)
                                   : std::nullopt;
        thread_group.times += entry.totals;
    }
    std::vector<ThreadGroup> list;
    for (auto& [key, thread_group] : thread_groups) {
        if (thread_group.times.*measure > Duration())
            list.push_back(std::move(thread_group));
    }
    std::ranges::stable_sort(list, std::greater(), [&](const ThreadGroup& thread_group) {
        return thread_group.times.*measure;
    });
    return list;
}

std::vector<std::pair<GroupId, CgroupTimes::Entry>> ranked(const CgroupTimes& cgroups) {
    std::vector<std::pair<GroupId, CgroupTimes::Entry>> list(cgroups.entries().begin(),
                                                             cgroups.entries().end());
    std::ranges::stable_sort(list, std::greater(),
                             [](const auto& one) { return one.second.times.weight(); });
    return list;
}

} // namespace ts
