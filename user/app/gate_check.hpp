// Turns the result of --fail-if into messages and an exit status.
#pragma once

#include "app/live_session.hpp"
#include "query/condition.hpp"

namespace ts {

constexpr const char* no_group_to_check = "there was no group to check";

// Returns a message for each reason why the summary fails the gate.
std::vector<std::string> gate_failures(const Summary& summary, const std::vector<Condition>& gate);

// Prints the failures, and returns the exit status of the whole run.
ExitStatus finish_gate(std::vector<std::string> failures, const std::vector<Condition>& gate,
                       const RunResult& result);

inline ExitStatus apply_gate(const Summary& summary, const std::vector<Condition>& gate,
                             const RunResult& result) {
    return finish_gate(gate_failures(summary, gate), gate, result);
}

// Refuses a condition on requests before a live trace that would not time them.
void check_gate_has_requests(const std::vector<Condition>& gate, const SourceOptions& source);

} // namespace ts
