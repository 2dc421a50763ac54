// Rows of text, aligned in columns.
#pragma once

#include "output/common/labels.hpp"

namespace ts {

// `alignment` has an l (left) or an r (right) for each column. A row may have fewer cells.
std::string table_text(const std::vector<Row>& rows, std::string_view alignment,
                       std::string_view indent = "");

// Removes the columns that have only dashes under their heading.
void drop_empty_columns(std::vector<Row>& rows, std::string& alignment);

} // namespace ts
