#include "request_logs/read/csv.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

#include <csv.h>

#include <algorithm>
#include <utility>

namespace ts::request_logs {
namespace {

constexpr std::size_t max_title_lines = 50;

// A RowParser takes one line at a time. A row has several lines if a quoted field does.
class RowParser {
public:
    explicit RowParser(char delimiter) {
        csv_init(&parser_, 0);
        csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
        csv_set_blk_size(&parser_, 16U << 10U);
    }
    RowParser(const RowParser&) = delete;
    RowParser& operator=(const RowParser&) = delete;
    ~RowParser() { csv_free(&parser_); }

    // Returns the row if this line completes it. The row is valid until the next call.
    const Row* add_line(std::string_view line) {
        if (std::exchange(complete_, false))
            row_.clear();
        for (const std::string_view bytes : {line, std::string_view("\n")}) {
            if (csv_parse(&parser_, bytes.data(), bytes.size(), on_field, on_end, this) !=
                bytes.size())
                throw std::bad_alloc();
        }
        return complete_ ? &row_ : nullptr;
    }

private:
    static void on_field(void* text, std::size_t length, void* self) {
        static_cast<RowParser*>(self)->row_.add({static_cast<const char*>(text), length});
    }
    static void on_end(int /*letter*/, void* self) {
        static_cast<RowParser*>(self)->complete_ = true;
    }

    csv_parser parser_{};
    Row row_;
    bool complete_ = false;
};

} // namespace

std::optional<std::size_t> Row::find(std::string_view name) const {
    for (std::size_t column = 0; column < size(); ++column) {
        if (is_name((*this)[column], name))
            return column;
    }
    return std::nullopt;
}

std::optional<Table> find_table(std::span<const std::string_view> lines,
                                const std::function<bool(const Row&)>& starts_table) {
    for (std::size_t index = 0; index < std::min(lines.size(), max_title_lines); ++index) {
        // A client can put a table's header into its user agent, and so into an access log.
        if (lines[index].find(" HTTP/") != std::string_view::npos)
            continue;
        for (const char delimiter : {',', ';', '\t', '|'}) {
            RowParser parser(delimiter);
            const Row* first = parser.add_line(lines[index]);
            if (first == nullptr || first->size() < 2 || !starts_table(*first))
                continue;
            Table table{delimiter, index + 1, *first, {}};
            for (const std::string_view line : lines.subspan(index + 1)) {
                if (const Row* row = parser.add_line(line))
                    table.later_rows.push_back(*row);
            }
            return table;
        }
    }
    return std::nullopt;
}

char find_decimal_mark(const Table& table, const std::vector<std::size_t>& columns,
                       const Collector& collector) {
    std::size_t points = 0;
    std::size_t commas = 0;
    std::string_view ambiguous;
    for (const Row& row : table.later_rows) {
        for (const std::size_t column : columns) {
            const std::string_view field = row[column];
            if (const auto mark = decimal_mark_shown_by(field))
                ++(*mark == '.' ? points : commas);
            else if (field.find_first_of(table.delimiter == ';' ? ".," : ",") !=
                         std::string_view::npos &&
                     parse_amount(field, Duration(1)))
                ambiguous = field;
        }
    }
    if (points + commas > 0 || ambiguous.empty())
        return commas > points ? ',' : '.';
    // Semicolons separate the fields where the comma is the decimal mark.
    if (table.delimiter == ';' && ambiguous.find(',') != std::string_view::npos)
        return ',';
    collector.refuse(format("has numbers such as {}, in which the mark could separate either "
                            "decimals or thousands",
                            quote(ambiguous)),
                     "Write the table with commas between fields, a point before decimals, and no "
                     "thousands separators.");
}

void for_each_row(Lines& lines, const Table& table, bool has_header, Collector& collector,
                  const std::function<void(const Row&)>& on_row) {
    // With no header, a line before the first row could be a damaged row, so it is not passed over.
    while (has_header && lines.number() < table.first_line && lines.peek())
        lines.next();
    RowParser parser(table.delimiter);
    std::uint64_t row_line = 0; // This is where the open row began. It is 0 between rows.
    std::size_t row_bytes = 0;
    const auto refuse_open_quote = [&] {
        collector.refuse(format("has a quotation mark on line {} that is not closed", row_line),
                         "Correct or remove that line.");
    };
    collector.for_each_line(lines, [&](std::string_view line) {
        if (row_line == 0) {
            row_line = lines.number();
            row_bytes = 0;
        }
        if ((row_bytes += line.size()) > max_line_bytes)
            refuse_open_quote();
        const Row* row = parser.add_line(line);
        if (row == nullptr)
            return;
        row_line = 0;
        if (!row->is_blank() && !(has_header && *row == table.first_row))
            on_row(*row);
    });
    if (row_line + 1 == lines.number())
        collector.skip("ends inside quotation marks", row_line);
    else if (row_line != 0)
        refuse_open_quote();
}

} // namespace ts::request_logs
