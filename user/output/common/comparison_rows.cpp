#include "output/common/comparison_rows.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "query/summary_fields.hpp"

#include <cmath>

namespace ts {
namespace {

// Each has a title and a field. The traces can differ in length and in their number of replicas, so
// no total is compared.
constexpr std::pair<const char*, const char*> compared[] = {
    {"usage", "usage_millicores"},           {"time stalled", "stalled_time_share"},
    {"time frozen", "frozen_time_share"},    {"stalls per second", "stalls_per_second"},
    {"stall p50", "stalls.p50_ns"},          {"stall p99", "stalls.p99_ns"},
    {"longest freeze", "stops.max_ns"},      {"periods throttled", "throttled_period_share"},
    {"max runnable threads", "runnable.max"}};

constexpr std::pair<const char*, const char*> compared_for_requests[] = {
    {"latency p50", "latency.p50_ns"},
    {"latency p99", "latency.p99_ns"},
    {"requests that met a stall", "requests.affected_share"},
    {"unread in the socket p99", "requests.unread.p99_ns"},
    {"requests per second", "requests_per_second"}};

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

} // namespace

std::vector<Row> pair_rows(const GroupPair& pair, const Summary& before, const Summary& after) {
    const CombinedGroup& first = *pair.before;
    const CombinedGroup& second = *pair.after;
    std::vector<Row> rows{{"", "before", "after", "change"}};
    const auto add = [&](const char* title, const char* name) {
        const Field<GroupResult>& field = fields_of<GroupResult>().at(name);
        const FieldValue old_value = field.read({first.merged, before});
        const FieldValue new_value = field.read({second.merged, after});
        const std::optional<double> old_number = number_in(old_value);
        const std::optional<double> new_number = number_in(new_value);
        if (old_number || new_number)
            rows.push_back(
                {title, format_field_value(old_value, field.unit),
                 format_field_value(new_value, field.unit),
                 old_number && new_number ? format_difference(*old_number, *new_number) : ""});
    };
    for (const auto& [title, name] : compared_for_requests)
        add(title, name);
    rows.push_back({"verdict", format_verdict(first.merged, before.complete()),
                    format_verdict(second.merged, after.complete())});
    rows.push_back({"limit", limit_of(first), limit_of(second)});
    if (first.groups > 1 || second.groups > 1)
        rows.push_back(
            {"replicas, averaged", std::to_string(first.groups), std::to_string(second.groups)});
    for (const auto& [title, name] : compared)
        add(title, name);
    return rows;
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
