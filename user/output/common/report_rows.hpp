// What a verdict rests on, in the same words for the report, the page and top.
#pragma once

#include "analysis/summary/summary.hpp"

namespace ts {

// Each has a title, and its parts.
using Facts = std::vector<std::pair<std::string_view, std::vector<std::string>>>;
Facts facts_of(const GroupSummary& group);

// `395m (66%)`
std::string usage_text(const GroupSummary& group);

std::vector<const GroupSummary*> trouble_first(const Summary& summary);

} // namespace ts
