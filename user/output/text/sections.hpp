// Parts of the text that the report, `live` and `top` share.
#pragma once

#include "output/common/advice_wording.hpp"
#include "output/common/report_rows.hpp"
#include "output/text/style.hpp"

namespace ts {

std::string evidence_text(const AdviceText& advice, std::size_t width);

// A snippet is never wrapped, so that it can be copied.
std::string snippets_text(const std::vector<ConfigSnippet>& snippets);

// Returns the steps, each behind an arrow, and then the table of choices and the notes.
std::string recommendation_block(const RecommendationText& recommendation, std::size_t width);

std::string report_row_text(const ReportRow& row, std::size_t width);

// Returns a blank line and a table of the busiest threads, or nothing if there are no threads.
std::string threads_text(const Attribution& attribution, bool measures_waits);

// Returns the line that says what is missing from an incomplete summary.
std::string loss_text(const Summary& summary, const ViewOptions& view);

// Adds how the traced command ended, the caveats and the losses.
std::string with_footnotes(std::string text, const Summary& total, const ViewOptions& view);

std::string glossary_text();

} // namespace ts
