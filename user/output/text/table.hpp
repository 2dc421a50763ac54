// Rows of text, set in columns.
#pragma once

#include <string>
#include <vector>

namespace ts {

using Row = std::vector<std::string>;

// `alignment` has an l or an r for each column. A row may be short.
std::string table_text(const std::vector<Row>& rows, std::string_view alignment,
                       std::string_view indent = "");

// Those that have only dashes under their heading.
void drop_empty_columns(std::vector<Row>& rows, std::string& alignment);

} // namespace ts
