#include "output/text/attribution.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace ts {

std::vector<Row> thread_rows(const std::vector<Party>& threads, bool sees_waits) {
    constexpr std::size_t most_rows = 10;
    const auto id = [](std::uint32_t number) {
        return number != 0 ? std::to_string(number) : "many";
    };
    const auto wait = [&](Duration length) { return sees_waits ? show_duration(length) : "?"; };
    std::vector<Row> rows{
        {"thread", "pid", "tid", "CPU", "in stalled periods", "stalled", "queued"}};
    for (std::size_t i = 0; i < std::min(most_rows, threads.size()); ++i) {
        const auto& [who, count, share] = threads[i];
        rows.push_back({printable(who.comm), id(who.pid), id(who.tid), show_duration(share.cpu),
                        show_duration(share.cpu_in_stalled_periods), wait(share.stalled),
                        wait(share.queued)});
    }
    if (threads.size() > most_rows)
        rows.push_back({format("and {} more", threads.size() - most_rows)});
    return rows;
}

std::string threads_text(const Shares& shares, bool sees_waits) {
    std::vector<Party> threads = roll_up(shares, RollUp::thread, &Share::cpu);
    std::ranges::stable_sort(threads, std::greater(),
                             [](const Party& one) { return one.share.weight(); });
    return threads.empty() ? ""
                           : "\n" + table_text(thread_rows(threads, sees_waits), "lrrrrrr", "  ");
}

std::vector<std::string> party_shares(const Shares& shares, Duration Share::*measure) {
    constexpr std::size_t most = 3;
    const std::vector<Party> parties = roll_up(shares, RollUp::name, measure);
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < std::min(most, parties.size()); ++i) {
        const Party& party = parties[i];
        parts.push_back(format("{}{} {} ({})", printable(party.who.comm),
                               !party.threads       ? " ×many"
                               : party.threads > 1U ? format(" ×{}", *party.threads)
                                                    : "",
                               show_duration(party.share.*measure),
                               show_share(ratio(party.share.*measure, shares.total.*measure))));
    }
    return parts;
}

std::string name_of(GroupId id, const CgroupShares::Entry& cgroup) {
    if (!cgroup.identity)
        return id == 0 ? "other" : format("cgroup {}", id);
    return cgroup.identity->path == "/" ? "the kernel and the root cgroup" : cgroup.identity->name;
}

} // namespace ts
