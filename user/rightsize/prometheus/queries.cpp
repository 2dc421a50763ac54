#include "rightsize/prometheus/queries.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace ts::rightsize {
namespace {

constexpr std::string_view by_workload = "cluster, namespace, workload_id";
// Two servers that scrape the same node have the same series, apart from other labels.
constexpr std::string_view by_replica = "cluster, namespace, workload_id, instance, group";

struct Rule {
    Figure figure;
    std::string_view name;
    std::string_view meaning;
};

constexpr Rule rules[] = {
    {Figure::observed, "observed_seconds:sum1h",
     "The time that was observed, summed over the replicas."},
    {Figure::description, "sizing_info:last1h", "The settings of one replica."},
    {Figure::cpu, "cpu_seconds:sum1h", "The CPU time, summed over the replicas."},
    {Figure::busiest, "usage_cores:max1h", "The mean usage of the busiest replica."},
    {Figure::peak, "peak_demand_cores:max1h", "The most work that arrived within 100 ms."},
    {Figure::hidden, "hidden_share:max1h",
     "The share of the time in which the limit hid the demand."},
    {Figure::shadow, "shadow_stalled_share:max1h",
     "The share of the time that the worst replica would have stalled under each limit."},
    {Figure::stalled, "stalled_share:max1h",
     "The share of the time that the worst replica stalled."},
    {Figure::serious, "serious_stalled_share:max1h",
     "The same, without the replicas that were barely throttled."},
    {Figure::startup_cpu, "startup_cpu_seconds:max1h", "The CPU time of the longest start-up."},
    {Figure::startup_cores, "startup_cores:max1h", "The CPUs that a start-up kept busy."}};

std::string name_of(const Rule& rule) {
    return format("workload:throttlescope_{}", rule.name);
}

// The lines are for the file of rules.
class QueryWriter {
public:
    explicit QueryWriter(const QueryScope& scope) : scope_(scope) {}

    [[nodiscard]] std::string query(Figure figure) const {
        switch (figure) {
        case Figure::observed:
            return format("sum by ({}) (\n{}\n)", by_workload, observed());
        case Figure::description:
            return format("topk by ({}, limit_cores) (1,\n{}\n)", by_workload,
                          over_time("last_over_time", "sizing_info"));
        case Figure::cpu:
            return format("sum by ({}) (\n{}\n)", by_workload, cpu_seconds());
        case Figure::busiest:
            return format("max by ({}) (\n{}\n)", by_workload, share_of(cpu_seconds()));
        case Figure::peak:
            return largest("peak_demand_cores");
        case Figure::hidden:
            return format("max by ({}) (\n{}\n)", by_workload,
                          share_of(increase("hidden_demand_seconds_total")));
        case Figure::shadow:
            return format("max by ({}, limit_cores) (\n{}\n)", by_workload,
                          share_of(increase("shadow_stalled_seconds_total", ", limit_cores")));
        case Figure::stalled:
            return format("topk by ({}, limit_cores) (1,\n{}\n)", by_workload, stalled_share());
        case Figure::serious:
            return format("max by ({}, limit_cores) (\n{}\nunless on (cluster, instance, group) "
                          "(\n{}\n)\nor 0 * {}\n)",
                          by_workload, stalled_share(), barely_throttled(), stalled_seconds());
        case Figure::startup_cpu:
            return largest("startup_cpu_seconds");
        case Figure::startup_cores:
            return largest("startup_cores");
        }
        return {};
    }

private:
    [[nodiscard]] std::string over_time(std::string_view function, std::string_view metric,
                                        std::string_view matcher = {}) const {
        return format("{}({}[{}])", function,
                      scope_.select(format("throttlescope_{}", metric), matcher),
                      scope_.seconds == 3600 ? "1h" : format("{}s", scope_.seconds));
    }

    [[nodiscard]] std::string largest(std::string_view metric) const {
        return format("max by ({}) (\n{}\n)", by_workload, over_time("max_over_time", metric));
    }

    // increase() allows for the resets of a counter.
    [[nodiscard]] std::string increase(std::string_view metric, std::string_view more_labels = {},
                                       std::string_view filter = {}) const {
        return format("max by ({}{}) (\n{}{}\n)", by_replica, more_labels,
                      over_time("increase", metric), filter);
    }

    [[nodiscard]] std::string observed() const {
        return format("{} / 10", increase("period_demand_cores_count", {}, " > 0"));
    }

    [[nodiscard]] std::string cpu_seconds() const {
        return format("{} / 10", increase("period_demand_cores_sum"));
    }

    // One stall would be a large share of a replica that lived for only a moment of the hour. So a
    // replica counts as at least five minutes, or as the longest replica if that is shorter.
    [[nodiscard]] std::string share_of(const std::string& seconds) const {
        const std::string least =
            format("on ({0}) group_left () clamp_max(\nmax by ({0}) (\n{1}\n), 300\n)", by_workload,
                   observed());
        return format("{0}\n/ on ({1}) group_left () (\nclamp_min(\n{2}\n/ {3}, 1\n)\n* {3}\n)",
                      seconds, by_replica, observed(), least);
    }

    [[nodiscard]] std::string stalled_seconds() const {
        return increase("sizing_stalled_seconds_total", ", limit_cores");
    }

    [[nodiscard]] std::string stalled_share() const { return share_of(stalled_seconds()); }

    // These are the thresholds of that verdict, for a period of 100 ms.
    [[nodiscard]] std::string barely_throttled() const {
        return format("{}\n>= ignoring (le) 0.99 * {}\nand ignoring (le) {}\n< 0.005 * {}",
                      over_time("increase", "stall_duration_seconds_bucket", R"(le="0.01")"),
                      over_time("increase", "stall_duration_seconds_count"),
                      over_time("increase", "stall_duration_seconds_sum"),
                      over_time("increase", "cfs_periods_total"));
    }

    const QueryScope& scope_;
};

std::string indented(const std::string& query) {
    std::string text;
    std::size_t depth = 0;
    for (const std::string_view line : split(query, '\n')) {
        text += format("{:{}}{}\n", "", 10 + 2 * (depth - (line.starts_with(')') ? 1 : 0)), line);
        depth +=
            static_cast<std::size_t>(std::ranges::count(line, '(') - std::ranges::count(line, ')'));
    }
    return text;
}

} // namespace

std::string QueryScope::select(std::string_view metric, std::string_view more) const {
    const std::string all =
        format("{}{}{}", more, more.empty() || matchers.empty() ? "" : ",", matchers);
    return all.empty() ? std::string(metric) : format("{}{{{}}}", metric, all);
}

std::string query_for(Figure figure, const QueryScope& scope) {
    if (!scope.uses_rules)
        return QueryWriter(scope).query(figure);
    // The range is a little longer than the rules' interval, so that it has one or two results.
    return format("last_over_time({}[6m])",
                  scope.select(name_of(*std::ranges::find(rules, figure, &Rule::figure))));
}

bool rules_keep_labels_of(std::string_view matchers) {
    std::string names;
    for (char quote = 0, before = 0; const char one : matchers) {
        const bool is_escaped = before == '\\' && quote != '`';
        if (quote == 0 && (one == '"' || one == '\'' || one == '`'))
            quote = one;
        else if (quote == 0)
            names += std::string_view("=!~,").find(one) != std::string_view::npos ? ' ' : one;
        else if (one == quote && !is_escaped)
            quote = 0;
        before = is_escaped ? '\0' : one;
    }
    return std::ranges::all_of(split(names, ' '), [](std::string_view name) {
        return name == "cluster" || name == "namespace" || name == "workload_id";
    });
}

std::string recording_rules() {
    std::string text =
        "# These rules add up the metrics of `throttlescope serve --sizing` for each workload, so "
        "that\n"
        "# `throttlescope rightsize` has far fewer samples to read. Each result covers one hour.\n"
        "# `throttlescope rightsize --print-rules` generates this file.\n"
        "groups:\n  - name: throttlescope-sizing\n    interval: 5m\n    rules:\n";
    for (const Rule& rule : rules)
        text += format("      # {}\n      - record: {}\n        expr: |\n{}", rule.meaning,
                       name_of(rule), indented(query_for(rule.figure, {})));
    return text;
}

std::string parse_matcher(std::string_view typed) {
    std::string_view text = trim(typed);
    if (text.starts_with('{') && text.ends_with('}'))
        text = trim(text.substr(1, text.size() - 2));
    const std::size_t sign = text.find_first_of("=!");
    const std::size_t value_start = std::min(text.find_first_not_of("=!~", sign), text.size());
    const std::string_view name = trim(text.substr(0, sign));
    const std::string_view operation =
        sign < text.size() ? text.substr(sign, value_start - sign) : "";
    const auto is_in_name = [](unsigned char one) { return std::isalnum(one) != 0 || one == '_'; };
    if (name.empty() || !std::ranges::all_of(name, is_in_name) ||
        std::ranges::count(split("= != =~ !~", ' '), operation) == 0)
        throw Error(ExitStatus::usage, format("{} is not a label with a value", quote(typed)),
                    R"(Write it like cluster=prod or 'namespace=~"shop|web"'.)");
    const std::string_view value = trim(text.substr(value_start));
    if (value.starts_with('"') || value.starts_with('\''))
        return format("{}{}{}", name, operation, value);
    if (value.find(',') < value.rfind('=') && value.rfind('=') != std::string_view::npos)
        throw Error(ExitStatus::usage, format("{} has several labels", quote(typed)),
                    "Give --match once for each.");
    return format("{}{}`{}`", name, operation, value);
}

} // namespace ts::rightsize
