#include "analysis/summary/aggregator.hpp"

#include "analysis/summary/verdict.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"

#include <algorithm>
#include <utility>

namespace ts {

using namespace std::chrono_literals;

Aggregator::Entry& Aggregator::entry_of(const GroupInfo& group) {
    if (last_entry_ == nullptr || last_entry_->total.info.id != group.id)
        last_entry_ = &entries_.at(group.id);
    return *last_entry_;
}

void Aggregator::add_allowance(Entry& entry, Time time) {
    const Limit& limit = entry.total.info.limit;
    const Duration passed = time - std::exchange(entry.allowance_until, time);
    if (limit.quota)
        entry.interval.allowance += scaled(passed, ratio(*limit.quota, limit.period));
}

void Aggregator::count_long_run(Entry& entry) {
    const Duration stalled = entry.peak.stalled;
    if (entry.peak_length >= threshold::long_single_run)
        entry.interval.stalled_in_longest_run =
            std::max(entry.interval.stalled_in_longest_run, stalled);
    if (entry.peak_length >= threshold::long_run)
        entry.interval.stalled_in_long_runs +=
            stalled - std::exchange(entry.counted_in_long_run, stalled);
}

void Aggregator::end_peak(Entry& entry) {
    entry.peak_length = entry.counted_in_long_run = {};
    if (const UsageTimes peak = std::exchange(entry.peak, {});
        peak.stalled > Duration() && peak.cpu > Duration()) {
        entry.interval.peak_cpu.add(static_cast<std::uint64_t>(peak.cpu.count()));
        entry.interval.peak_delay.add(static_cast<std::uint64_t>(peak.stalled.count()));
    }
}

// The kernel adds up a running thread's time only at a tick, so a period that is shorter than a
// tick can be charged for several times its length. Short periods are therefore measured together.
Duration Aggregator::min_rate_window() const {
    return 10 * total_.host.tick;
}

void Aggregator::end_rate_window(Entry& entry) const {
    const Duration window = std::max(std::exchange(entry.rate_window, {}), min_rate_window());
    if (entry.rate_window_cpu > Duration())
        entry.interval.rates.add(millicores_of(std::exchange(entry.rate_window_cpu, {}), window));
}

void Aggregator::on_start(Time start, const Host& host) {
    total_.host = host;
    total_.start = start;
    total_.wall_start = to_wall_time(start, unix_offset_);
    current_ = total_;
    caveats_ = host.caveats;
}

void Aggregator::on_caveats(const std::vector<std::string>& caveats) {
    caveats_ = caveats;
    add_caveats(total_.host.caveats, caveats);
    add_caveats(current_.host.caveats, caveats);
}

void Aggregator::on_loss(Time /*time*/, const Losses& lost) {
    total_.lost += lost;
    current_.lost += lost;
}

void Aggregator::on_lost_samples(std::uint64_t samples) {
    total_.lost_samples += samples;
    current_.lost_samples += samples;
}

Time Aggregator::on_time(Time now) {
    if (!handler_)
        return Time::max();
    if (now > current_.start)
        close_interval(now, false);
    return now + interval_;
}

void Aggregator::on_end(Time time, const event::End& end) {
    total_.truncated = current_.truncated = end.truncated;
    for (auto& [id, entry] : entries_) {
        end_peak(entry);
        end_rate_window(entry);
        entry.interval.requests.log_disagrees = end.log_disagrees;
    }
    for (GroupSummary& removed : total_.groups)
        removed.stats.requests.log_disagrees = end.log_disagrees;
    close_interval(time, true);
    total_.duration = time - total_.start;
    total_.command = end.command;
}

Summary Aggregator::take_total() {
    for (auto& [id, entry] : entries_)
        total_.groups.push_back(std::move(entry.total));
    entries_.clear();
    last_entry_ = nullptr;
    merge_and_sort(total_.groups);
    return std::move(total_);
}

Summary Aggregator::total_so_far() const {
    Summary total{total_.host,
                  total_.start,
                  total_.wall_start,
                  current_.start - total_.start,
                  total_.lost,
                  false,
                  {},
                  {},
                  total_.lost_samples};
    for (const auto& [id, entry] : entries_)
        total.groups.push_back(entry.total);
    merge_and_sort(total.groups);
    return total;
}

void Aggregator::close(Entry& entry, Time time) {
    const Duration observed = time - std::exchange(entry.since, time);
    add_allowance(entry, time);
    entry.total.observed += observed;
    entry.interval.requests.source = total_.host.requests;
    entry.interval.hidden_by_scheduler = hides_stalls(current_.host.caveats);
    entry.total.stats.merge(entry.interval);
    entry.interval.merge(std::exchange(entry.open, {}));
    current_.groups.push_back(
        {entry.total.info, observed, entry.total.removed, std::exchange(entry.interval, {})});
}

void Aggregator::close_interval(Time time, bool last) {
    for (auto& [id, entry] : entries_)
        close(entry, time);
    merge_and_sort(current_.groups);
    current_.duration = time - current_.start;
    current_.wall_start = to_wall_time(current_.start, unix_offset_);
    if (handler_)
        handler_(current_, last);
    current_.start = time;
    current_.lost = {};
    current_.lost_samples = 0;
    current_.host.caveats = caveats_;
    current_.groups.clear();
}

void Aggregator::trim(std::vector<GroupSummary>& groups, Losses& lost) {
    if (groups.size() <= max_removed_groups)
        return;
    std::swap(*std::ranges::max_element(groups, is_worse), groups.back());
    groups.pop_back();
    ++lost.groups;
}

void Aggregator::on_group(const GroupInfo& group, Time time) {
    const auto [found, is_new] = entries_.try_emplace(group.id);
    found->second.total.info = group;
    if (is_new) {
        found->second.since = found->second.allowance_until = found->second.window_start = time;
    }
}

void Aggregator::on_removal(const GroupInfo& group, Time time) {
    Entry entry = std::move(entries_.extract(group.id).mapped());
    last_entry_ = nullptr;
    end_peak(entry);
    end_rate_window(entry);
    entry.total.removed = true;
    close(entry, time);
    // A node that runs jobs removes groups all the time, so most removed groups keep only their
    // busiest threads.
    constexpr std::size_t max_full_groups = 64;
    constexpr std::size_t reduced_threads = 12;
    if (!handler_)
        current_.groups.pop_back();
    if (total_.groups.size() >= max_full_groups)
        entry.total.stats.attribution.threads.shrink_to(reduced_threads);
    total_.groups.push_back(std::move(entry.total));
    trim(total_.groups, total_.lost);
    trim(current_.groups, current_.lost);
}

void Aggregator::on_limit(const GroupInfo& group, Time time) {
    Entry& entry = entry_of(group);
    add_allowance(entry, time);
    entry.window_start = time;
    end_rate_window(entry);
    if (entry.total.info.limit != group.limit) {
        entry.interval.mark_limit_change();
        entry.limit_changed_at = time;
    }
    entry.total.info.limit = group.limit;
}

void Aggregator::on_cpu_time(const GroupInfo& group, Time time, Duration used) {
    Entry& entry = entry_of(group);
    entry.interval.usage += used;
    if (group.limit.quota)
        return;
    entry.window_cpu += used;
    if (const Duration window = time - entry.window_start; window >= 90ms) {
        if (entry.window_cpu > Duration())
            entry.interval.rates.add(millicores_of(std::exchange(entry.window_cpu, {}), window));
        entry.window_start = time;
    }
}

void Aggregator::on_usage(const GroupInfo& group, Time /*time*/, const ThreadUsage& use) {
    stats(group).attribution.add(group, use);
}

void Aggregator::on_neighbour_wait(const GroupInfo& group, const event::NeighbourWait& neighbour,
                                   const std::shared_ptr<const Identity>& cgroup) {
    stats(group).attribution.neighbours.add(neighbour.cgroup, cgroup,
                                            {{.run_queue_wait = neighbour.run_queue_wait}});
}

void Aggregator::on_runnable(const GroupInfo& group, Time /*time*/, std::uint32_t threads) {
    std::uint32_t& peak = stats(group).max_runnable;
    peak = std::max(peak, threads);
}

void Aggregator::on_throttle(const GroupInfo& group, const Throttle& throttle) {
    GrantCounters& counters = stats(group).counters_on(throttle.cpu);
    ++counters.throttles;
    counters.kernel_time += throttle.kernel_time;
}

Duration Aggregator::within_interval(Time start, Time end) const {
    return end - std::max(start, current_.start);
}

void Aggregator::on_stall(const GroupInfo& group, const Stall& stall) {
    entry_of(group).peak.stalled += stall.end - stall.start;
    GroupStats& interval = stats(group);
    interval.count_stall(group, stall);
    interval.keep_if_worst(DatedStall{stall, to_wall_time(stall.start, unix_offset_)});
    interval.stalls.total += within_interval(stall.start, stall.end);
    // The write to a limit is what ends a stall under the old limit.
    if (const Time changed = entry_of(group).limit_changed_at;
        stall.start < changed && interval.before_limit_change)
        interval.before_limit_change->stalled += within_interval(stall.start, changed);
}

void Aggregator::on_freeze(const GroupInfo& group, const Freeze& freeze) {
    DurationStats& freezes = stats(group).freezes;
    freezes.count(freeze.end - freeze.start);
    freezes.total += within_interval(freeze.start, freeze.end);
}

void Aggregator::on_open_stall(const GroupInfo& group, const Stall& stall,
                               const std::optional<Freeze>& freeze) {
    Entry& entry = entries_.at(group.id);
    entry.interval.stalls.total += within_interval(stall.start, stall.end);
    entry.open.count_stall(group, stall);
    entry.open.stalls.open = 1;
    if (freeze) {
        entry.interval.freezes.total += within_interval(freeze->start, freeze->end);
        entry.open.freezes.count(freeze->end - freeze->start);
        entry.open.freezes.open = 1;
    }
}

void Aggregator::on_grant(const GroupInfo& group, const Grant& grant) {
    GroupStats& interval = stats(group);
    GrantCounters& counters = interval.counters_on(grant.cpu);
    if (grant.kind == GrantKind::returned) {
        ++counters.returns;
        counters.returned += grant.amount;
    } else {
        ++(grant.kind == GrantKind::slice ? counters.slices : counters.refills);
        counters.granted += grant.amount;
        interval.grant_sizes.add(duration_bucket(grant.amount));
    }
}

void Aggregator::on_episode(const GroupInfo& group, const Episode& episode) {
    GroupStats& interval = stats(group);
    interval.in_episodes += episode.end - episode.start;
    interval.keep_if_worst(DatedEpisode{episode, to_wall_time(episode.start, unix_offset_)});
}

void Aggregator::on_request(const GroupInfo& group, const Request& request) {
    Entry& entry = entry_of(group);
    entry.interval.requests.add(request);
    if (request.met_stall_or_backlog()) {
        entry.interval.count_in_episodes(request);
        entry.total.stats.count_in_episodes(request);
    }
}

void Aggregator::on_sample(const GroupInfo& group, const StackSample& sample) {
    std::shared_ptr<Profile>& profile = entry_of(group).total.profile;
    if (!profile)
        profile = std::make_shared<Profile>(profile_room_);
    profile->add(sample);
}

void Aggregator::on_period(const GroupInfo& group, const Period& period) {
    GroupStats& interval = stats(group);
    interval.periods += period.kernel_periods;
    interval.throttled_periods += period.kernel_throttled_periods;
    interval.stalled_periods += period.kind != PeriodKind::ok ? period.kernel_periods : 0;
    interval.starved_periods += period.kind == PeriodKind::starved ? period.kernel_periods : 0;
    interval.active += period.end - period.start;
    Entry& entry = entry_of(group);
    entry.peak.cpu += period.used;
    if (period.kind != PeriodKind::ok)
        entry.peak_length += period.end - period.start;
    count_long_run(entry);
    if (period.kind == PeriodKind::ok)
        end_peak(entry);
    if (period.truncated || !group.limit.quota)
        return;
    if (period.start != std::exchange(entry.last_period_end, period.end))
        end_rate_window(entry);
    entry.rate_window_cpu += period.used;
    entry.rate_window += group.limit.period * period.kernel_periods;
    if (entry.rate_window >= min_rate_window())
        end_rate_window(entry);
    interval.period_use.add(share_bucket(period.used, *group.limit.quota));
    if (period.exhausted_after)
        interval.exhausted_after.add(share_bucket(
            std::min(*period.exhausted_after, group.limit.period), group.limit.period));
}

} // namespace ts
