#include "output/common/comparison_rows.hpp"

#include "analysis/summary/verdict.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "query/summary_fields.hpp"

#include <cmath>

namespace ts {
namespace {

struct Figure {
    const char* title;
    const char* field;
    bool is_harm = true; // Less of it is better.
    bool is_about_stalls = true;
};

// The traces can differ in length and in their number of replicas, so no total is compared.
constexpr Figure compared[] = {{"usage", "usage_millicores", false},
                               {"time stalled", "stalled_time_share"},
                               {"time frozen", "frozen_time_share"},
                               {"stalls per second", "stalls_per_second"},
                               {"stall p50", "stalls.p50_ns"},
                               {"stall p99", "stalls.p99_ns"},
                               {"longest freeze", "stops.max_ns"},
                               {"periods throttled", "throttled_period_share"},
                               {"max runnable threads", "runnable.max", false}};

constexpr Figure compared_for_requests[] = {
    {"latency p50", "latency.p50_ns", true, false},
    {"latency p99", "latency.p99_ns", true, false},
    {"requests that met a stall", "requests.affected_share"},
    {"unread in the socket p99", "requests.unread.p99_ns", true, false},
    {"requests per second", "requests_per_second", false}};

std::string format_difference(double before, double after) {
    if (std::abs(after - before) <= before / 200)
        return {};
    if (before == 0 || after == 0)
        return after == 0 ? "gone" : "new";
    return after >= 2 * before ? format("×{:.1f}", after / before)
                               : format("{:+.0f}%", 100 * (after / before - 1));
}

std::string limit_of(const CombinedGroup& side) {
    return format_limit(side.merged.info.limit) +
           (side.merged.had_other_limits() ? ", and others" : "");
}

// A time that changed by a millisecond or less is noise, however small it was.
Trend figure_change(double before, double after, Unit unit) {
    return unit == Unit::nanoseconds && std::abs(after - before) <= 1e6 ? Trend::same
                                                                        : trend_of(before, after);
}

std::optional<Trend> verdict_change(Verdict before, Verdict after) {
    const Severity first = verdict_info(before).severity;
    const Severity second = verdict_info(after).severity;
    if (first == second || first == Severity::unknown || second == Severity::unknown)
        return std::nullopt;
    return second == Severity::fine ? Trend::better : Trend::worse;
}

} // namespace

std::vector<ComparedRow> compared_rows(const GroupPair& pair, const Summary& before,
                                       const Summary& after) {
    const CombinedGroup& first = *pair.before;
    const CombinedGroup& second = *pair.after;
    std::vector<ComparedRow> rows{{{"", "before", "after", "change"}}};
    const auto add = [&](const Figure& figure) {
        const Field<GroupResult>& field = fields_of<GroupResult>().at(figure.field);
        const FieldValue old_value = field.read({first.merged, before});
        const FieldValue new_value = field.read({second.merged, after});
        const std::optional<double> old_number = number_in(old_value);
        const std::optional<double> new_number = number_in(new_value);
        if (!old_number && !new_number)
            return;
        ComparedRow row{{figure.title, format_field_value(old_value, field.unit),
                         format_field_value(new_value, field.unit), ""}};
        if (old_number && new_number) {
            row.cells.back() = format_difference(*old_number, *new_number);
            if (figure.is_harm && !(figure.is_about_stalls && hardly_stalls(pair)))
                row.trend = figure_change(*old_number, *new_number, field.unit);
        }
        rows.push_back(std::move(row));
    };
    std::ranges::for_each(compared_for_requests, add);
    rows.push_back({{"verdict", format_verdict(first.merged, before.complete()),
                     format_verdict(second.merged, after.complete())},
                    verdict_change(verdict_of(first.merged, before.complete()),
                                   verdict_of(second.merged, after.complete()))});
    rows.push_back({{"limit", limit_of(first), limit_of(second)}});
    if (first.groups > 1 || second.groups > 1)
        rows.push_back(
            {{"replicas, averaged", std::to_string(first.groups), std::to_string(second.groups)}});
    std::ranges::for_each(compared, add);
    return rows;
}

std::vector<Row> pair_rows(const GroupPair& pair, const Summary& before, const Summary& after) {
    std::vector<Row> rows;
    for (ComparedRow& row : compared_rows(pair, before, after))
        rows.push_back(std::move(row.cells));
    return rows;
}

std::string stall_change_sentence(const GroupPair& pair) {
    const GroupSummary& before = pair.before->merged;
    const GroupSummary& after = pair.after->merged;
    const std::string old_size = format_limit_size(before.info.limit);
    const std::string new_size = format_limit_size(after.info.limit);
    const std::string limit =
        old_size != new_size ? format("Its limit changed from {} to {}.", old_size, new_size)
        : before.info.limit != after.info.limit
            ? format("Its limit changed from {} to {}.", format_limit(before.info.limit),
                     format_limit(after.info.limit))
            : "Its limit is the same.";
    const auto stalled = [](const GroupSummary& group) {
        return format_percent(ratio(group.stats.stalls.total, group.observed)) + " of the time";
    };
    const bool stalled_before = before.stats.stalls.total > Duration();
    if (after.stats.stalls.total == Duration())
        return stalled_before ? format("{} It was stalled for {}, and now it never stalls.", limit,
                                       stalled(before))
                              : limit + " It never stalled in either trace.";
    if (!stalled_before)
        return format("{} It never stalled before, and now it is stalled for {}.", limit,
                      stalled(after));
    return format("{} It was stalled for {}, and now for {}.", limit, stalled(before),
                  stalled(after));
}

std::string pair_title(const GroupPair& pair) {
    return (pair.by == GroupPair::By::sole_group
                ? printable(pair.before->merged.info.identity.name) + " → "
                : "") +
           printable(pair.name);
}

Row unpaired_row(const GroupPair& pair) {
    const GroupSummary& group = (pair.before ? pair.before : pair.after)->merged;
    return {pair.before ? "only before:" : "only after:", printable(pair.name),
            "limit " + format_limit(group.info.limit),
            format("stalled {} of the time",
                   format_percent(ratio(group.stats.stalls.total, group.observed)))};
}

Row source_row(const char* side, const Summary& summary) {
    return {side, printable(summary.host.name), format_duration(summary.duration),
            "from " + format_date_and_time(summary.wall_start),
            summary.complete() ? "" : "INCOMPLETE: " + format_missing_data(summary)};
}

std::vector<std::string> comparison_caveats(const Summary& before, const Summary& after) {
    std::vector<std::string> all = before.host.caveats;
    add_caveats(all, after.host.caveats);
    for (std::string& caveat : all) {
        const char* side =
            std::ranges::count(before.host.caveats, caveat) == 0  ? " on the later trace"
            : std::ranges::count(after.host.caveats, caveat) == 0 ? " on the earlier trace"
                                                                  : "";
        caveat = format("Caveat{}: {}", side, printable(caveat));
    }
    return all;
}

} // namespace ts
