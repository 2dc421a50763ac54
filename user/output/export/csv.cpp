#include "output/export/csv.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/wall_time.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace ts {
namespace {

// Scripts count columns, so new ones go at the end.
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
                                     "debt_ns"});

struct Cell {
    std::string operator()(std::monostate /*unknown*/) const { return {}; }
    std::string operator()(bool value) const { return value ? "true" : "false"; }
    std::string operator()(std::string_view text) const { return csv_text(text); }
    std::string operator()(auto number) const { return std::to_string(number); }
};

const Field* find(const Fields& fields, std::string_view name) {
    const auto found = std::ranges::find(fields, name, &Field::name);
    return found == fields.end() ? nullptr : &*found;
}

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

std::string csv_header() {
    return join({column_names.begin(), column_names.end()}, ",") + "\n";
}

std::string csv_row(std::string_view type, WallTime time, const Fields& fields) {
    std::string row = format("{},{}", type, format_iso_time(time));
    for (const std::string_view name : std::span(column_names).subspan(2)) {
        row += ',';
        if (const Field* field = find(fields, name))
            row += std::visit(Cell(), field->value);
        else if (const Field* end = name == "duration_ns" ? find(fields, "end_ns") : nullptr)
            row += std::to_string(std::get<std::int64_t>(end->value) -
                                  std::get<std::int64_t>(find(fields, "start_ns")->value));
    }
    return row + "\n";
}

} // namespace ts
