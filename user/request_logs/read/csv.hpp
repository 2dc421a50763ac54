// Reads tables whose fields are separated by commas, semicolons, tabs or bars.
#pragma once

#include "request_logs/read/collector.hpp"

#include <span>

namespace ts::request_logs {

class Row {
public:
    [[nodiscard]] std::size_t size() const { return ends_.size(); }
    // A field that the row does not have is empty.
    std::string_view operator[](std::size_t column) const {
        if (column >= ends_.size())
            return {};
        const std::size_t start = column == 0 ? 0 : ends_[column - 1];
        return {text_.data() + start, ends_[column] - start};
    }
    // Returns the first column that is_name() matches.
    [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
    [[nodiscard]] bool is_blank() const { return text_.empty(); }
    bool operator==(const Row&) const = default;

    void add(std::string_view field) { ends_.push_back(text_.append(field).size()); }
    void clear() {
        text_.clear();
        ends_.clear();
    }

private:
    std::string text_;
    std::vector<std::size_t> ends_;
};

// A Table describes the start of a table in the first lines of a file.
struct Table {
    char delimiter = ',';
    std::uint64_t first_line = 0; // The lines before this one are titles.
    Row first_row;
    std::vector<Row> later_rows; // These are only those of the sample.
};

// Returns the table that starts at the first of the lines that `starts_table` accepts.
std::optional<Table> find_table(std::span<const std::string_view> lines,
                                const std::function<bool(const Row&)>& starts_table);

// Returns the decimal mark that the numbers in these columns use. Refuses the file if they could
// use either mark.
char find_decimal_mark(const Table& table, const std::vector<std::size_t>& columns,
                       const Collector& collector);

// Passes on each row that is not blank. If the table has a header, it and its repeats are left out.
void for_each_row(Lines& lines, const Table& table, bool has_header, Collector& collector,
                  const std::function<void(const Row&)>& on_row);

} // namespace ts::request_logs
