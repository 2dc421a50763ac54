// A verdict in words: what it means, the figures that show it, and what to change.
#pragma once

#include "analysis/summary/verdict.hpp"

namespace ts {

// Names in it have been made printable.
struct Explanation {
    Verdict verdict = Verdict::unknown;
    std::string meaning;
    std::vector<std::string> evidence;
    std::vector<std::string> advice; // the best first, each with its cost; then what will not help
};

Explanation explain(const GroupSummary& group, const Summary& summary);

// A line or more for each, behind its mark.
std::string advice_text(const Explanation& explanation, std::size_t width);

std::string_view name_of(Verdict verdict);

} // namespace ts
