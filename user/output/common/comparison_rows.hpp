// The tables of `report --against`, for the text report and the page.
#pragma once

#include "analysis/summary/comparison.hpp"
#include "output/common/labels.hpp"

namespace ts {

struct ComparedRow {
    Row cells;
    std::optional<Trend> trend = {}; // It is not set if more is neither better nor worse.
};

// These four functions need a pair that has both sides.
std::string pair_title(const GroupPair& pair);
std::string stall_change_sentence(const GroupPair& pair);
std::vector<ComparedRow> compared_rows(const GroupPair& pair, const Summary& before,
                                       const Summary& after);
std::vector<Row> pair_rows(const GroupPair& pair, const Summary& before, const Summary& after);

Row unpaired_row(const GroupPair& pair);

// Returns a row that says which trace is on one side.
Row source_row(const char* side, const Summary& summary);

// Returns a sentence for each caveat of the two traces' hosts.
std::vector<std::string> comparison_caveats(const Summary& before, const Summary& after);

} // namespace ts
