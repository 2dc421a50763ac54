#include "analysis/timeline/timeline.hpp"

#include "base/units.hpp"

#include <algorithm>
#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr Duration segment_length = 100ms;
constexpr std::size_t max_bins_per_group = 8192;
// A stall is reported only when it ends. Recent segments are never dropped, because they may hold
// the start of a stall that is still open.
constexpr Duration keep_recent = 10s;

auto first_ending_after(auto& segments, Time time) {
    return std::ranges::upper_bound(segments, time, {}, &Segment::end);
}

template <typename Interval>
void add_overlapping(std::vector<Interval>& to, const std::vector<Interval>& from, Time start,
                     Time end) {
    std::ranges::copy_if(from, std::back_inserter(to),
                         [&](const Interval& one) { return one.end > start && one.start < end; });
}

// This includes the last value before `start`, because that value still applies at `start`.
template <typename Value>
void add_values(std::vector<std::pair<Time, Value>>& to,
                const std::vector<std::pair<Time, Value>>& from, Time start, Time end) {
    for (const auto& sample : from) {
        if (sample.first <= start)
            to.assign(1, sample);
        else if (sample.first < end)
            to.push_back(sample);
    }
}

// Sorts the segments so that those of the longest stalls come first. Under steady throttling most
// stalls are nearly equal. Those are taken a second at a time, in a scattered order, because the
// detail would otherwise gather in one part of the trace.
void sort_by_priority(std::vector<Segment*>& segments) {
    constexpr std::ptrdiff_t kept_in_exact_order = 60; // These cover the ten longest stalls.
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    std::ranges::stable_sort(segments, std::greater(), &Segment::longest_stall);
    std::ranges::stable_sort(
        segments.begin() + std::min(kept_in_exact_order, std::ssize(segments)), segments.end(),
        std::greater(), [](const Segment* segment) {
            const auto second = static_cast<std::uint64_t>(segment->start.time_since_epoch() / 1s);
            return std::pair(std::chrono::ceil<std::chrono::milliseconds>(segment->longest_stall),
                             second * golden_ratio);
        });
}

void merge_dropped_segments(std::deque<Segment>& segments) {
    std::deque<Segment> kept;
    for (Segment& segment : segments) {
        if (segment.dropped && !kept.empty() && kept.back().dropped)
            kept.back().end = segment.end;
        else
            kept.push_back(std::move(segment));
    }
    segments = std::move(kept);
}

} // namespace

void Bin::raise_peak(Duration cpu_time, Duration span) {
    const auto millicores = std::min<std::uint64_t>(millicores_of(cpu_time, span), UINT32_MAX);
    peak_millicores = std::max(peak_millicores, static_cast<std::uint32_t>(millicores));
}

void Bin::merge(const Bin& other) {
    used += other.used;
    stalled += other.stalled;
    frozen += other.frozen;
    peak_millicores = std::max(peak_millicores, other.peak_millicores);
    runnable = std::max(runnable, other.runnable);
    periods += other.periods;
    exhausted_periods += other.exhausted_periods;
    slowest_request = std::max(slowest_request, other.slowest_request);
    for (std::size_t i = 0; i < lengths; ++i)
        stalls[i] += other.stalls[i];
}

std::size_t TimelineEvents::size() const {
    return 3 * periods.size() + grants.size() + throttles.size() + stalls.size() + freezes.size() +
           runnable.size() + requests.size();
}

TimelineEvents GroupTimeline::between(Time start, Time end) const {
    TimelineEvents found;
    for (const Segment& segment : segments) {
        if (segment.start >= end)
            break;
        if (segment.dropped && segment.end <= start) {
            found.pool.clear();
            found.runnable.clear();
        }
        const TimelineEvents& events = segment.events;
        add_overlapping(found.periods, events.periods, start, end);
        add_overlapping(found.throttles, events.throttles, start, end);
        add_overlapping(found.stalls, events.stalls, start, end);
        add_overlapping(found.freezes, events.freezes, start, end);
        add_values(found.pool, events.pool, start, end);
        add_values(found.runnable, events.runnable, start, end);
        std::ranges::copy_if(events.grants, std::back_inserter(found.grants),
                             [&](const Grant& one) { return one.time >= start && one.time < end; });
    }
    return found;
}

const GroupTimeline& Timeline::find(GroupId id) const {
    static const GroupTimeline empty;
    const auto found = groups_.find(id);
    return found != groups_.end() ? found->second : empty;
}

std::size_t Timeline::index_of(Time time) const {
    return static_cast<std::size_t>(std::max(std::max(time, oldest_) - start_, Duration()) /
                                    width_);
}

void Timeline::widen_bins() {
    width_ *= 2;
    bins_ = 0;
    for (auto& [id, group] : groups_) {
        const std::size_t odd = group.first_bin % 2;
        std::deque<Bin> wider(group.bins.empty() ? 0 : (group.bins.size() + odd + 1) / 2);
        for (std::size_t i = 0; i < group.bins.size(); ++i)
            wider[(i + odd) / 2].merge(group.bins[i]);
        group.first_bin /= 2;
        group.bins = std::move(wider);
        bins_ += group.bins.size();
    }
}

Bin& Timeline::bin_at(GroupTimeline& group, Time time) {
    while (index_of(time) - index_of(oldest_) >= max_bins_per_group ||
           (bins_ > max_bins + 2 * groups_.size() && width_ < 24h))
        widen_bins();
    const std::size_t index = index_of(time);
    if (group.bins.empty())
        group.first_bin = index;
    for (; group.first_bin > index; --group.first_bin, ++bins_)
        group.bins.emplace_front();
    for (; group.first_bin + group.bins.size() <= index; ++bins_)
        group.bins.emplace_back();
    return group.bins[index - group.first_bin];
}

void Timeline::spread(GroupTimeline& group, Time start, Time end, Duration Bin::*measure) {
    for (start = std::max(start, oldest_); start < end;) {
        Bin& bin = bin_at(group, start);
        const Duration left = width_ - (start - start_) % width_;
        const Duration part = std::clamp<Duration>(left, 1ns, end - start);
        bin.*measure += part;
        start += part;
    }
}

void Timeline::add_usage(GroupTimeline& group, Time start, Time end, Duration used) {
    for (Time from = std::max(start, oldest_); from < end;) {
        Bin& bin = bin_at(group, from);
        const Duration part =
            std::clamp<Duration>(width_ - (from - start_) % width_, 1ns, end - from);
        bin.used += scaled(used, ratio(part, end - start));
        bin.raise_peak(used, end - start);
        from += part;
    }
}

TimelineEvents* Timeline::events_at(GroupTimeline& group, Time time) {
    time = std::max(time, oldest_);
    if (++added_since_trim_ > max_events)
        trim(time - keep_recent);
    std::deque<Segment>& segments = group.segments;
    if (!segments.empty() && segments.back().start <= time && time < segments.back().end)
        return segments.back().dropped ? nullptr : &segments.back().events;
    auto segment = first_ending_after(segments, time);
    if (segment == segments.end() || segment->start > time) {
        const Time start = time - (time - start_) % segment_length;
        segment = segments.insert(segment, {start, start + segment_length});
    }
    return segment->dropped ? nullptr : &segment->events;
}

void Timeline::raise_priority(GroupTimeline& group, Time start, Time end, Duration stall) {
    for (auto segment = first_ending_after(group.segments, start);
         segment != group.segments.end() && segment->start <= end; ++segment)
        segment->longest_stall = std::max(segment->longest_stall, stall);
}

// Each group gets an equal share of the memory, and uses it for its worst stalls first. Segments
// that are not near a stall have the lowest priority.
void Timeline::trim(Time keep_from) {
    struct Candidate {
        bool has_no_stall;
        std::size_t events_ahead; // This many events of the same group have a higher priority.
        Segment* segment;
    };
    std::vector<Candidate> candidates;
    for (auto& [id, group] : groups_) {
        std::vector<Segment*> by_priority;
        for (Segment& segment : group.segments) {
            if (!segment.dropped && segment.start < keep_from)
                by_priority.push_back(&segment);
        }
        sort_by_priority(by_priority);
        std::size_t sum = 0;
        for (Segment* segment : by_priority)
            candidates.push_back({segment->longest_stall == Duration(),
                                  std::exchange(sum, sum + segment->events.size()), segment});
    }
    std::ranges::stable_sort(candidates, {}, [](const Candidate& candidate) {
        return std::pair(candidate.has_no_stall, candidate.events_ahead);
    });
    std::size_t kept = 0;
    for (const Candidate& candidate : candidates) {
        kept += candidate.segment->events.size() + 2;
        if (kept > max_events) {
            candidate.segment->dropped = true;
            candidate.segment->events = {};
        }
    }
    for (auto& [id, group] : groups_)
        merge_dropped_segments(group.segments);
    added_since_trim_ = 0;
}

void Timeline::drop_before(Time time) {
    oldest_ = std::max(oldest_, time);
    for (auto& [id, group] : groups_) {
        for (; !group.bins.empty() && group.first_bin < index_of(oldest_);
             ++group.first_bin, --bins_)
            group.bins.pop_front();
        group.segments.erase(group.segments.begin(), first_ending_after(group.segments, oldest_));
        if (group.limits.size() > 1)
            group.limits.erase(group.limits.begin(), group.limits.end() - 1);
    }
    std::erase_if(groups_, [](const auto& group) {
        return group.second.bins.empty() && group.second.segments.empty();
    });
}

std::vector<Bin> Timeline::resample(GroupId id, Time start, Time end, std::size_t cells) const {
    const GroupTimeline& group = find(id);
    std::vector<Bin> result(cells);
    const Duration step =
        (end - start) / static_cast<Duration::rep>(std::max<std::size_t>(cells, 1));
    for (std::size_t cell = 0; cell < cells; ++cell) {
        const Time from = start + step * static_cast<Duration::rep>(cell);
        for (std::size_t index = std::max(index_of(from), group.first_bin);
             index < group.first_bin + group.bins.size(); ++index) {
            const Time begins = start_ + width_ * static_cast<Duration::rep>(index);
            if (begins >= from + step)
                break;
            Bin part = group.bins[index - group.first_bin];
            const double share =
                ratio(std::min(begins + width_, from + step) - std::max(begins, from), width_);
            part.used = scaled(part.used, share);
            part.stalled = scaled(part.stalled, share);
            part.frozen = scaled(part.frozen, share);
            if (begins < from) {
                part.stalls = {};
                part.periods = part.exhausted_periods = 0;
            }
            result[cell].merge(part);
        }
    }
    return result;
}

} // namespace ts
