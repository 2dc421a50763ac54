// The text of a report on several traces.
#pragma once

#include "analysis/summary/multi_trace.hpp"
#include "output/common/view_options.hpp"
#include "output/text/table.hpp"

namespace ts {

// A MultiTraceTable has a row for each workload on each node, and the lines that go below the rows.
struct MultiTraceTable {
    std::vector<Row> rows; // The first row is the heading.
    std::string footnotes;
    std::string sources;
};
MultiTraceTable multi_trace_table(const MultiTrace& traces, std::optional<std::size_t> top = {});

std::string multi_trace_text(const MultiTrace& traces, const ViewOptions& view);

// Returns the sentence that leads from the table to the report on the worst trace.
std::string worst_trace_sentence(const MultiTrace& traces);
// Returns the table and that sentence.
std::string text_before_worst_trace(const MultiTrace& traces);

} // namespace ts
