#include "serve/metrics/collector.hpp"

#include "base/text.hpp"
#include "base/units.hpp"

#include <algorithm>
#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

std::vector<Label> labels_of(const Identity& identity, const std::string& name) {
    std::vector<Label> labels{{"group", printable(name)}};
    for (const char* key : {"namespace", "workload", "pod", "container", "unit"}) {
        if (const std::string_view value = identity.label(key); !value.empty())
            labels.push_back({key, printable(value)});
    }
    return labels;
}

std::string key_of(const std::vector<Label>& labels) {
    std::string key;
    for (const Label& label : labels)
        key += label.key + '=' + label.value + '\0';
    return key;
}

template <std::size_t size>
void add_each(std::array<std::uint64_t, size>& to, const std::array<std::uint64_t, size>& more) {
    std::ranges::transform(to, more, to.begin(), std::plus());
}

} // namespace

void Histogram::add(double value, const BucketBounds& bounds) {
    ++counts[static_cast<std::size_t>(std::ranges::lower_bound(bounds, value) - bounds.begin())];
    sum += value;
}

void Histogram::merge(const Histogram& other) {
    add_each(counts, other.counts);
    sum += other.sum;
}

void Counts::merge(const Counts& other) {
    stalls.merge(other.stalls);
    freezes.merge(other.freezes);
    period_use.merge(other.period_use);
    stalled += other.stalled;
    frozen += other.frozen;
    usage += other.usage;
    add_each(periods, other.periods);
    add_each(grants, other.grants);
    throttled_periods += other.throttled_periods;
    kernel_time += other.kernel_time;
    latency.merge(other.latency);
    unread.merge(other.unread);
    add_each(requests, other.requests);
    affected_requests += other.affected_requests;
    requests_stalled += other.requests_stalled;
}

void MetricsCollector::on_start(Time start, const Host& host) {
    totals_.host = host;
    totals_.is_sizing = options_.sizing;
    totals_.time = peaks_rotated_at_ = start;
    overflow_.is_shared = true;
    overflow_.series.labels = std::make_shared<std::vector<Label>>(1, Label{"overflow", "true"});
}

Time MetricsCollector::on_time(Time now) {
    std::erase_if(entries_, [&](const auto& one) {
        return one.second.group_count == 0 && now - one.second.last_left_at >= options_.expiry;
    });
    while (!overflowing_.empty() && make_room())
        place(overflowing_.extract(overflowing_.begin()).mapped(), now);
    totals_.time = now;
    totals_.groups = entry_by_group_.size();
    const bool rotate = now - peaks_rotated_at_ >= 10s;
    if (rotate)
        peaks_rotated_at_ = now;

    MetricsSnapshot snapshot = totals_;
    snapshot.series.reserve(entries_.size() + 1);
    const auto read = [&](Entry& entry) {
        snapshot.series.push_back(entry.series);
        snapshot.series.back().peak_runnable = std::ranges::max(entry.peaks);
        if (rotate) {
            std::shift_right(entry.peaks.begin(), entry.peaks.end(), 1);
            entry.peaks.front() = 0;
            if (entry.series.sizing)
                entry.series.sizing->rotate_peaks();
        }
    };
    for (auto& [key, entry] : entries_)
        read(entry);
    if (overflow_.group_count > 0 ||
        (totals_.overflowed > 0 && now - overflow_.last_left_at < options_.expiry)) {
        read(overflow_);
        snapshot.series.back().limit.reset();
    }
    publish_(std::move(snapshot));
    return now + interval;
}

// If there is no room, this drops the series whose groups were removed longest ago.
bool MetricsCollector::make_room() {
    if (entries_.size() < options_.max_series)
        return true;
    const auto oldest = std::ranges::min_element(entries_, {}, [](const auto& one) {
        return std::pair(one.second.group_count > 0, one.second.last_left_at);
    });
    if (oldest->second.group_count > 0)
        return false;
    entries_.erase(oldest);
    return true;
}

MetricsCollector::Entry& MetricsCollector::entry_for(const Identity& identity,
                                                     const Entry* current) {
    std::vector<Label> labels = labels_of(identity, identity.name);
    const std::vector<Label> by_path = labels_of(identity, identity.path);
    // A container briefly overlaps with its replacement, and they share a series. Other groups with
    // the same name are unrelated.
    const auto same_name = entries_.find(key_of(labels));
    const bool is_taken = same_name != entries_.end() && same_name->second.group_count > 0 &&
                          &same_name->second != current && identity.label("container").empty();
    if (is_taken || (current != nullptr && current->key == key_of(by_path)))
        labels = by_path;

    const std::string key = key_of(labels);
    if (const auto found = entries_.find(key); found != entries_.end()) {
        found->second.is_shared |= &found->second != current;
        return found->second;
    }
    const bool frees_one = current != nullptr && !current->is_shared;
    if (!frees_one && !make_room()) {
        totals_.overflowed += current != &overflow_ ? 1 : 0;
        return overflow_;
    }
    Entry& entry = entries_[key];
    entry.key = key;
    entry.series.labels = std::make_shared<std::vector<Label>>(std::move(labels));
    return entry;
}

void MetricsCollector::on_group(const GroupInfo& group, Time time) {
    only_sized_.erase(group.id);
    place(group, time);
}

void MetricsCollector::place(const GroupInfo& group, Time time) {
    Entry*& current = entry_by_group_[group.id];
    Entry& entry = entry_for(group.identity, current);
    if (current != nullptr && current != &entry) {
        // A container's name is found shortly after it starts. The series with the new name takes
        // over the counts.
        if (current->is_shared) {
            current->last_left_at = time;
            if (--current->group_count == 0)
                current->series.limit.reset();
        } else {
            entry.series.counts.merge(current->series.counts);
            entry.series.has_stalls |= current->series.has_stalls;
            if (!entry.series.sizing)
                entry.series.sizing = current->series.sizing;
            entry.peaks.front() = std::max(entry.peaks.front(), std::ranges::max(current->peaks));
            entries_.erase(entries_.find(current->key));
        }
    }
    if (&entry == &overflow_)
        overflowing_.insert_or_assign(group.id, group);
    else
        overflowing_.erase(group.id);
    entry.group_count += std::exchange(current, &entry) != &entry ? 1 : 0;
    if (const auto sized = sized_.find(group.id); sized != sized_.end() && &entry != &overflow_) {
        if (!entry.series.sizing)
            entry.series.sizing.emplace();
        entry.series.sizing->describe(sized->second, totals_.host.cgroup_version);
    }
    if (only_sized_.contains(group.id))
        return;
    entry.series.is_traced = true;
    entry.series.limit = group.limit;
    entry.series.has_stalls = group.merged_into == 0 || entry.series.counts.stalled > Duration();
}

void MetricsCollector::on_removal(const GroupInfo& group, Time time) {
    Entry& entry = *entry_by_group_.extract(group.id).mapped();
    cache_.forget(group.id);
    overflowing_.erase(group.id);
    entry.last_left_at = time;
    if (--entry.group_count == 0)
        entry.series.limit.reset();
}

void MetricsCollector::on_sized_group(const GroupInfo& group, Time time) {
    const GroupId id = group.id;
    sized_.insert_or_assign(id, group);
    if (!entry_by_group_.contains(id))
        only_sized_.insert(id);
    place(group, time);
}

void MetricsCollector::on_reading(const GroupInfo& group, const sizing::Reading& reading) {
    if (std::optional<SizingSeries>& series = entry_of(group).series.sizing)
        series->add(reading);
}

void MetricsCollector::on_sizing_end(const GroupInfo& group, Time time) {
    sized_.erase(group.id);
    if (std::optional<SizingSeries>& series = entry_of(group).series.sizing)
        series->is_running = false;
    if (only_sized_.erase(group.id) > 0)
        on_removal(group, time);
}

void MetricsCollector::on_limit(const GroupInfo& group, Time /*time*/) {
    entry_of(group).series.limit = group.limit;
    if (const auto found = overflowing_.find(group.id); found != overflowing_.end())
        found->second.limit = group.limit;
}

void MetricsCollector::on_cpu_time(const GroupInfo& group, Time /*time*/, Duration used) {
    counts(group).usage += used;
}

void MetricsCollector::on_runnable(const GroupInfo& group, Time /*time*/, std::uint32_t threads) {
    std::uint32_t& peak = entry_of(group).peaks.front();
    peak = std::max(peak, threads);
}

void MetricsCollector::on_throttle(const GroupInfo& group, const Throttle& throttle) {
    counts(group).kernel_time += throttle.kernel_time;
}

// The time before the last snapshot was already counted while the stall was open.
Duration MetricsCollector::uncounted(Time start, Time end) const {
    return std::max(Duration(), end - std::max(start, totals_.time));
}

void MetricsCollector::on_stall(const GroupInfo& group, const Stall& stall) {
    Series& series = entry_of(group).series;
    series.has_stalls = true;
    series.counts.stalls.add(ratio(stall.end - stall.start, 1s), length_bounds);
    series.counts.stalled += uncounted(stall.start, stall.end);
}

void MetricsCollector::on_freeze(const GroupInfo& group, const Freeze& freeze) {
    counts(group).freezes.add(ratio(freeze.end - freeze.start, 1s), length_bounds);
    counts(group).frozen += uncounted(freeze.start, freeze.end);
}

void MetricsCollector::on_open_stall(const GroupInfo& group, const Stall& stall,
                                     const std::optional<Freeze>& freeze) {
    counts(group).stalled += uncounted(stall.start, stall.end);
    if (freeze)
        counts(group).frozen += uncounted(freeze->start, freeze->end);
}

void MetricsCollector::on_grant(const GroupInfo& group, const Grant& grant) {
    ++counts(group).grants[static_cast<std::size_t>(grant.kind)];
}

void MetricsCollector::on_period(const GroupInfo& group, const Period& period) {
    Counts& all = counts(group);
    all.periods[static_cast<std::size_t>(period.kind)] += period.kernel_periods;
    all.throttled_periods += period.kernel_throttled_periods;
    if (!period.truncated && group.limit.quota)
        all.period_use.add(ratio(period.used, *group.limit.quota), use_bounds);
}

void MetricsCollector::on_request(const GroupInfo& group, const Request& request) {
    Counts& all = counts(group);
    ++all.requests[static_cast<std::size_t>(request.kind)];
    if (request.unread)
        all.unread.add(ratio(*request.unread, 1s), length_bounds);
    if (request.kind != RequestKind::answered)
        return;
    all.latency.add(ratio(request.end - request.start, 1s), latency_bounds);
    all.affected_requests += request.met_stall_or_backlog() ? 1 : 0;
    all.requests_stalled += request.stalled;
}

} // namespace ts
