// These are the PromQL queries that add up the metrics of `serve --sizing`. Each is also a
// recording rule. Its name is released, and its result is for the hour before the time of the
// query.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ts::rightsize {

enum class Figure : std::uint8_t {
    observed,
    description,
    cpu,
    busiest,
    peak,
    hidden,
    shadow,
    stalled,
    serious,
    startup_cpu,
    startup_cores
};

// A QueryScope says which series a query reads.
struct QueryScope {
    std::string matchers; // An example is `cluster="a",namespace="b"`.
    std::int64_t seconds = 3600;
    bool uses_rules = false;

    [[nodiscard]] std::string select(std::string_view metric, std::string_view more = {}) const;
};

std::string query_for(Figure figure, const QueryScope& scope);

// Returns whether the results of the rules have every label that the matchers test.
bool rules_keep_labels_of(std::string_view matchers);

// Returns a file of rules for Prometheus.
std::string recording_rules();

// Parses `name=value`, with any operator of PromQL and with or without quotes, and returns it as
// PromQL. Throws a usage Error for anything else.
std::string parse_matcher(std::string_view typed);

} // namespace ts::rightsize
