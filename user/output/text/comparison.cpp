#include "output/text/comparison.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/common/advice_wording.hpp"
#include "output/common/labels.hpp"

#include <cmath>
#include <span>

namespace ts {
namespace {

using namespace std::chrono_literals;

// The traces may differ in length and in replicas, so every measure is a rate, a share or a length.
struct Measure {
    const char* name;
    double (*of)(const GroupSummary&);
    std::string (*show)(double);
};

std::string as_duration(double seconds) {
    return format_duration(std::chrono::duration_cast<Duration>(seconds * 1s));
}

using Group = const GroupSummary&;
constexpr Measure measures[] = {
    {"usage", [](Group one) { return ratio(one.stats.usage, one.observed); },
     [](double cpus) { return format("{:.0f}m", 1000 * cpus); }},
    {"time stalled", [](Group one) { return ratio(one.stats.stalls.total, one.observed); },
     format_percent},
    {"time frozen", [](Group one) { return ratio(one.stats.freezes.total, one.observed); },
     format_percent},
    {"stalls a second",
     [](Group one) {
         return static_cast<double>(one.stats.stalls.lengths.count()) * ratio(1s, one.observed);
     },
     [](double rate) { return format("{:.3g}", rate); }},
    {"stall p50", [](Group one) { return ratio(one.stats.stalls.at(50), 1s); }, as_duration},
    {"stall p99", [](Group one) { return ratio(one.stats.stalls.at(99), 1s); }, as_duration},
    {"longest stop", [](Group one) { return ratio(one.stats.freezes.at(100), 1s); }, as_duration},
    {"periods throttled", [](Group one) { return one.stats.throttled_share(); }, format_percent},
    {"most runnable", [](Group one) { return static_cast<double>(one.stats.max_runnable); },
     [](double threads) { return format("{:.0f}", threads); }},
};

std::string change(double before, double after) {
    if (std::abs(after - before) <= before / 200)
        return {};
    if (before == 0 || after == 0)
        return after == 0 ? "gone" : "new";
    return after >= 2 * before ? format("×{:.1f}", after / before)
                               : format("{:+.0f}%", 100 * (after / before - 1));
}

std::string limit_of(const CombinedGroup& side) {
    return format_limit(side.merged.info.limit) +
           (side.merged.stats.limit_changed ? ", and others" : "");
}

} // namespace

std::vector<Row> pair_rows(const GroupPair& pair, bool before_complete, bool after_complete) {
    const CombinedGroup& before = *pair.before;
    const CombinedGroup& after = *pair.after;
    std::vector<Row> rows{{"", "before", "after", "change"},
                          {"verdict",
                           std::string(name_of(verdict_of(before.merged, before_complete))),
                           std::string(name_of(verdict_of(after.merged, after_complete)))},
                          {"limit", limit_of(before), limit_of(after)}};
    if (before.groups > 1 || after.groups > 1)
        rows.push_back(
            {"replicas, averaged", std::to_string(before.groups), std::to_string(after.groups)});
    for (const Measure& measure : measures) {
        const double was = measure.of(before.merged);
        const double is = measure.of(after.merged);
        rows.push_back({measure.name, measure.show(was), measure.show(is), change(was, is)});
    }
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

std::string comparison_text(const Summary& before, const Summary& after,
                            const std::vector<GroupPair>& pairs, std::size_t top) {
    std::string text =
        table_text({source_row("Before:", before), source_row("After:", after)}, "llrll");
    std::vector<Row> unpaired;
    for (const GroupPair& pair : std::span(pairs).first(std::min(top, pairs.size()))) {
        if (pair.before && pair.after)
            text += format(
                "\n{}\n{}", pair_title(pair),
                table_text(pair_rows(pair, before.complete(), after.complete()), "lrrr", "  "));
        else
            unpaired.push_back(unpaired_row(pair));
    }
    if (!unpaired.empty())
        text += "\n" + table_text(unpaired, "llll");
    if (pairs.size() > top)
        text += format("\nand {} more; --top {} shows them\n", pairs.size() - top, pairs.size());
    if (pairs.empty())
        text += "\nNeither trace has a group.\n";
    return text;
}

} // namespace ts
