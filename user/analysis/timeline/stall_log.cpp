#include "analysis/timeline/stall_log.hpp"

#include <algorithm>
#include <limits>

namespace ts {
namespace {

using namespace std::chrono_literals;

template <typename Small> Small clamped(std::int64_t value) {
    return static_cast<Small>(
        std::clamp<std::int64_t>(value, 0, std::numeric_limits<Small>::max()));
}

LoggedStall::Microseconds in_microseconds(Duration duration) {
    return LoggedStall::Microseconds(clamped<std::uint32_t>(duration / 1us));
}

void count_request(LoggedStall& stall, Duration latency) {
    ++stall.requests;
    stall.slowest_request = std::max(stall.slowest_request, in_microseconds(latency));
}

// Calls `visit` for each of the sorted intervals that the request overlapped.
template <typename Interval, typename Visit>
void for_each_met(std::deque<Interval>& intervals, const Request& request, Visit visit) {
    for (auto one = std::ranges::upper_bound(intervals, request.start, {}, &Interval::end);
         one != intervals.end() && one->start < request.end; ++one)
        visit(*one);
}

} // namespace

LoggedStall LoggedStall::of(const Stall& stall) {
    return {.start = stall.start,
            .end = stall.end,
            .frozen = in_microseconds(stall.frozen),
            .runnable = clamped<std::uint16_t>(stall.runnable),
            .cpus = clamped<std::uint16_t>(stall.cpus),
            .truncated = stall.truncated};
}

void StallLog::on_stall(const GroupInfo& group, const Stall& stall) {
    auto& [kept, since_last_stall] = groups_[group.id];
    if (kept.dropped)
        return;
    LoggedStall& logged = kept.stalls.emplace_back(LoggedStall::of(stall));
    for (const RequestEnd& request : since_last_stall) {
        if (request.end > stall.start)
            count_request(logged, request.latency);
    }
    since_last_stall.clear();
    kept.stalled += stall.end - stall.start;
    if (++stalls_ > max_stalls_)
        drop_one_group();
}

void StallLog::on_episode(const GroupInfo& group, const Episode& episode) {
    if (GroupStalls& kept = groups_[group.id].kept; !kept.dropped)
        kept.episodes.push_back({episode.start, episode.end, episode.requests.value_or(0)});
}

void StallLog::on_request(const GroupInfo& group, const Request& request) {
    if (!request.met_stall_or_backlog())
        return;
    auto& [kept, since_last_stall] = groups_[group.id];
    if (kept.dropped)
        return;
    // The episode that is still open counts its requests by itself.
    for_each_met(kept.episodes, request, [](LoggedEpisode& episode) { ++episode.requests; });
    const Duration latency =
        request.kind == RequestKind::answered ? request.end - request.start : Duration();
    std::uint64_t met = 0;
    for_each_met(kept.stalls, request, [&](LoggedStall& stall) {
        count_request(stall, latency);
        ++met;
    });
    if (met < request.stalls)
        since_last_stall.push_back({request.end, latency});
}

// A group that takes most of the room by itself goes first, so that it does not push out the rest.
void StallLog::drop_one_group() {
    const auto rank = [&](const auto& group) {
        const GroupStalls& kept = group.second.kept;
        return std::tuple(kept.stalls.empty(), 10 * kept.stalls.size() < 9 * max_stalls_,
                          kept.stalled);
    };
    Entry& entry = std::ranges::min_element(groups_, {}, rank)->second;
    stalls_ -= entry.kept.stalls.size();
    entry = Entry();
    entry.kept.dropped = true;
}

const GroupStalls& StallLog::find(GroupId id) const {
    static const GroupStalls none;
    const auto found = groups_.find(id);
    return found != groups_.end() ? found->second.kept : none;
}

} // namespace ts
