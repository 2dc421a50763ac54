// A JoinResult says what happened to a log's requests, for one trace or for several.
#pragma once

#include "request_logs/join/clock_check.hpp"
#include "request_logs/request_log.hpp"

#include <set>

namespace ts::request_logs {

struct OriginJoin {
    std::uint64_t during_trace = 0;
    std::uint64_t joined = 0;
    bool by_selection = false; // They named no group, so they went to the selected ones.
};

struct ClockFinding {
    std::string group;
    ClockMismatch mismatch;
};

struct RequestFigures {
    std::uint64_t count = 0;
    Duration p50{};
    Duration p99{};
};

// A Comparison is of a group's requests in the log, and those that --requests measured.
struct Comparison {
    std::string group;
    LogFormat format = LogFormat::plain;
    Side side = Side::client;
    RequestFigures logged;
    RequestFigures measured;
};

struct JoinResult {
    std::vector<WallInterval> times; // There is one for each trace.
    std::vector<OriginJoin> origins;
    bool had_groups = false;
    std::set<std::string> trace_pods; // These are some of the selected pods.
    // --requests timed requests for these groups, and the log has none for them.
    std::set<std::string> only_in_trace;
    // A request went to as many as this number of groups that are not related.
    std::size_t most_unrelated = 0;
    // With several traces, these are from the first trace that has one.
    std::optional<ClockFinding> clock;
    std::optional<Comparison> comparison;

    void merge(const JoinResult& other);
};

} // namespace ts::request_logs
