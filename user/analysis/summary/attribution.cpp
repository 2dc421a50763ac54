#include "analysis/summary/attribution.hpp"

#include <tuple>
#include <utility>

namespace ts {

void CgroupShares::add(GroupId id, const std::shared_ptr<const Identity>& identity,
                       const Share& share) {
    constexpr std::size_t kept = 64;
    Entry& entry = entries_[id];
    if (identity && entry.identity != identity)
        entry.identity = identity;
    entry.share += share;
    if (entries_.size() <= 2 * kept)
        return;
    const auto all = ranked(*this);
    entries_.clear();
    for (std::size_t i = 0; i < all.size(); ++i) {
        const auto& [its_id, its] = all[i];
        entries_.try_emplace(i < kept ? its_id : 0, Entry{i < kept ? its.identity : nullptr, {}})
            .first->second.share += its.share;
    }
}

void CgroupShares::merge(const CgroupShares& other) {
    for (const auto& [id, entry] : other.entries_)
        add(id, entry.identity, entry.share);
}

void Shares::add(const GroupInfo& group, const ThreadUse& use) {
    const event::Usage& usage = use.usage;
    Share share{usage.times, use.in_stalled_period ? usage.times.cpu : Duration()};
    // The row stands for its twin's limit too.
    if (group.has_twin)
        share.stalled += std::exchange(share.held, {});
    total += share;
    threads.add(usage.thread, 0, share);
    if (usage.member != group.id)
        members.add(usage.member, use.cgroup, share);
}

void Shares::merge(const Shares& other) {
    total += other.total;
    threads.merge(other.threads);
    members.merge(other.members);
    rivals.merge(other.rivals);
}

std::vector<Party> roll_up(const Shares& shares, RollUp by, Duration Share::*measure) {
    std::map<std::tuple<std::uint32_t, std::uint32_t, Time, std::string>, Party> parties;
    for (const auto& entry : shares.threads.entries()) {
        Thread who = *entry.thread;
        if (by == RollUp::name)
            who = {0, 0, {}, name_stem(who.comm)};
        else if (by == RollUp::process && who.pid != 0)
            who = {who.pid, 0, {}, {}};
        Party& party =
            parties.try_emplace({who.pid, who.tid, who.started, who.comm}, Party{who, 0, {}})
                .first->second;
        // A process goes by its main thread's name.
        if (by == RollUp::process &&
            (party.who.comm.empty() || entry.thread->tid == entry.thread->pid))
            party.who.comm = entry.thread->comm;
        party.threads = party.threads && entry.thread->tid != 0 ? std::optional(*party.threads + 1)
                                                                : std::nullopt;
        party.share += entry.totals;
    }
    std::vector<Party> list;
    for (auto& [key, party] : parties) {
        if (party.share.*measure > Duration())
            list.push_back(std::move(party));
    }
    std::ranges::stable_sort(list, std::greater(),
                             [&](const Party& party) { return party.share.*measure; });
    return list;
}

std::vector<std::pair<GroupId, CgroupShares::Entry>> ranked(const CgroupShares& cgroups) {
    std::vector<std::pair<GroupId, CgroupShares::Entry>> list(cgroups.entries().begin(),
                                                              cgroups.entries().end());
    std::ranges::stable_sort(list, std::greater(),
                             [](const auto& one) { return one.second.share.weight(); });
    return list;
}

} // namespace ts
