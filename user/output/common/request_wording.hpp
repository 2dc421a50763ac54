// What the limit did to a group's requests, in the same sentences for every output.
#pragma once

#include "analysis/summary/comparison.hpp"
#include "analysis/summary/verdict.hpp"

namespace ts {

struct RequestAnswer {
    Severity severity = Severity::unknown;
    std::string headline;
    std::vector<std::string> evidence;
};

// Returns nothing if the group has no requests.
std::optional<RequestAnswer> request_answer(const GroupSummary& group, bool complete);

// Returns how latency changed between the two sides of a pair, or why that is unknown. It is empty
// if there is nothing to say.
std::string latency_change_sentence(const GroupPair& pair);

} // namespace ts
