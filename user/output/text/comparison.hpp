// The text of `report --against`.
#pragma once

#include "analysis/summary/comparison.hpp"
#include "output/text/table.hpp"

namespace ts {

std::string comparison_text(const Summary& before, const Summary& after,
                            const std::vector<GroupPair>& pairs, std::size_t top);

// Its parts, for the page. The first two are for a pair that has both sides.
std::string pair_title(const GroupPair& pair);
std::vector<Row> pair_rows(const GroupPair& pair, bool before_complete, bool after_complete);
Row unpaired_row(const GroupPair& pair);
Row source_row(const char* side, const Summary& summary);

} // namespace ts
