// The words for the results of `rightsize`, which its formats share.
#pragma once

#include "output/common/labels.hpp"
#include "rightsize/plan.hpp"

namespace ts::rightsize {

std::string_view title_of(Section section);

// Returns text such as `600m`, or `missing` if there is no amount.
std::string amount_text(std::optional<std::int64_t> millicores, std::string_view missing);
// Returns text such as `6.5 days` or `40 s`.
std::string span_text(Duration span);

// These say what the plan rests on, and what applies to all of it.
std::string introduction_of(const Plan& plan);
std::vector<std::string> footnotes_of(const Plan& plan);

// Returns one sentence for the CPU requests and one for the limits, or fewer if none is known.
std::vector<std::string> total_sentences(const Plan& plan);
// Returns text such as `CPU requests -1.2 cores, limits +3 cores`, or nothing if they stay.
std::string section_total_text(const Plan& plan, Section section);

// The side effects say what else the change does. The notes say what the figures rest on.
std::vector<std::string> side_effects_of(const Sizing& sizing);
std::vector<std::string> notes_of(const Sizing& sizing, const Plan& plan);

} // namespace ts::rightsize
