// The CSV format (RFC 4180). It has a row for each event, and a column for each field of any type.
#include "output/export/csv.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/wall_time.hpp"
#include "output/common/event_line_writer.hpp"
#include "output/format.hpp"
#include "output/sizing/renderers.hpp"

#include <algorithm>
#include <array>

namespace ts {
namespace {

// Scripts count the columns, so a new column must go at the end.
constexpr auto column_names =
    std::to_array<std::string_view>({"type",          "time",        "name",
                                     "duration_ns",   "unix_ns",     "time_ns",
                                     "start_ns",      "end_ns",      "cut",
                                     "path",          "id",          "cpu",
                                     "kind",          "amount_ns",   "kernel_ns",
                                     "stopped_ns",    "cpus",        "runnable",
                                     "budget_ns",     "used_ns",     "granted_ns",
                                     "returned_ns",   "stranded_ns", "peak_runnable",
                                     "dry_after_ns",  "periods",     "throttled_periods",
                                     "limit_written", "quota_us",    "period_us",
                                     "burst_us",      "pid",         "tid",
                                     "comm",          "events",      "groups",
                                     "probe_misses",  "balance_ns",  "pool_ns",
                                     "debt_ns",       "requests",    "stalls",
                                     "stalled_ns",    "unread_ns",   "in_backlog",
                                     "connection"});

constexpr std::size_t column_of(std::string_view name) {
    const auto* found = std::ranges::find(column_names, name);
    if (found == column_names.end())
        throw std::logic_error("the CSV has no column for " + std::string(name));
    return static_cast<std::size_t>(found - column_names.begin());
}

using Cells = std::array<std::string, column_names.size()>;

struct ToCell {
    std::string operator()(Absent /*absent*/) const { return {}; }
    std::string operator()(Unknown /*unknown*/) const { return {}; }
    std::string operator()(bool value) const { return value ? "true" : "false"; }
    std::string operator()(std::string_view text) const { return csv_text(text); }
    std::string operator()(auto number) const { return format("{}", number); }
};

template <typename Result> void fill(Cells& cells, const Result& result) {
    for (const Field<Result>& field : fields_of<Result>())
        cells[column_of(field.name)] = std::visit(ToCell(), field.read(result));
}

std::string csv_line(const auto& cells) {
    std::string line;
    for (const auto& cell : cells)
        line.append(cell).push_back(',');
    line.back() = '\n';
    return line;
}

struct CsvLines {
    static std::string header() { return csv_line(column_names); }

    template <typename Result>
    static std::string line(const EventHead& head, const Result& result) {
        Cells cells;
        cells[column_of("type")] = head.type;
        cells[column_of("time")] = format_iso_time(head.time);
        cells[column_of("unix_ns")] = std::to_string(head.time.time_since_epoch().count());
        if constexpr (requires { result.end - result.start; })
            cells[column_of("duration_ns")] = std::to_string((result.end - result.start).count());
        if (head.group != nullptr)
            fill(cells, *head.group);
        fill(cells, result);
        return csv_line(cells);
    }
};

} // namespace

std::string csv_text(std::string_view text) {
    std::string safe = printable(text);
    // Where the list separator is a semicolon, a spreadsheet starts a cell after each one.
    for (std::size_t cell = 0; cell != std::string::npos;) {
        const std::size_t first = safe.find_first_not_of(" \"", cell);
        if (first != std::string::npos &&
            std::string_view("=+-@").find(safe[first]) != std::string_view::npos)
            safe.insert(cell, "'");
        cell = safe.find(';', cell);
        cell += cell != std::string::npos ? 1 : 0;
    }
    if (safe.find_first_of(",;\"") == std::string::npos)
        return safe;
    std::string quoted = "\"";
    for (const char character : safe)
        quoted.append(character == '"' ? 2 : 1, character);
    return quoted + "\"";
}

Format csv_format() {
    return {.name = "csv",
            .sizing = rightsize::plan_csv,
            .events = make_event_writer<EventLineWriter<CsvLines>>};
}

} // namespace ts
