#include "output/text/table.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace ts {

std::string table_text(const std::vector<Row>& rows, std::string_view alignment,
                       std::string_view indent) {
    std::vector<std::size_t> widths(alignment.size());
    for (const Row& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i)
            widths.at(i) = std::max(widths[i], display_width(row[i]));
    }
    std::string text;
    for (const Row& row : rows) {
        std::string line(indent);
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::string padding(widths[i] - display_width(row[i]), ' ');
            line += (alignment[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
        }
        line.erase(line.find_last_not_of(' ') + 1);
        text += line + "\n";
    }
    return text;
}

void drop_empty_columns(std::vector<Row>& rows, std::string& alignment) {
    for (std::size_t column = rows.front().size(); column-- > 0;) {
        if (!std::all_of(rows.begin() + 1, rows.end(),
                         [&](const Row& row) { return row[column] == "-"; }))
            continue;
        alignment.erase(column, 1);
        for (Row& row : rows)
            row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
    }
}

} // namespace ts
