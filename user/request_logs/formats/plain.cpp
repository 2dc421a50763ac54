// The plain log is a table whose header names a start or an end, and a latency. The same names also
// work as the keys of JSON records.
#include "base/format.hpp"
#include "base/text.hpp"
#include "request_logs/formats/formats.hpp"
#include "request_logs/read/csv.hpp"

#include <algorithm>

namespace ts::request_logs {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view hint =
    "The header must name a start or an end, and a latency, with the unit in each name, as in "
    "start_unix_ms,latency_ms. The times must be Unix times or RFC 3339 times, to a millisecond "
    "or better.";

// `time` is a time whose name does not say whether it is the start or the end.
enum class Role : std::uint8_t {
    start,
    end,
    latency,
    time,
    pod,
    pod_uid,
    k8s_namespace,
    container
};
constexpr std::size_t role_count = 8;

struct Word {
    std::string_view spellings;
    std::optional<Role> role = {};
    std::optional<Duration> unit = {};
};

constexpr Word words[] = {
    {"start started begin", Role::start},
    {"end ended finish finished", Role::end},
    {"latency duration elapsed responsetime", Role::latency},
    {"time timestamp datetime unix epoch", Role::time},
    {"pod podname", Role::pod},
    {"poduid", Role::pod_uid},
    {"namespace namespacename podnamespace", Role::k8s_namespace},
    {"container containername", Role::container},
    {"s sec secs seconds", {}, 1s},
    {"ms msec milli millis milliseconds", {}, 1ms},
    {"us usec micro micros microseconds", {}, 1us},
    {"ns nsec nano nanos nanoseconds", {}, 1ns},
    {"request at in utc iso iso8601 rfc3339 k8s"},
};

struct Column {
    std::size_t index = 0;
    std::string name;
    std::optional<Role> role = {};
    std::optional<Duration> unit = {};
};

// Returns whether all of `letters` is made of known words, and notes what they say.
bool read_words(std::string_view letters, Column& column) {
    if (letters.empty())
        return column.role.has_value();
    for (const Word& word : words) {
        const bool is_specific = word.role && word.role != Role::time;
        if ((word.unit && column.unit) || (is_specific && column.role && column.role != Role::time))
            continue;
        for (const std::string_view spelling : split(word.spellings, ' ')) {
            if (!letters.starts_with(spelling))
                continue;
            Column longer = column;
            if (is_specific || !longer.role)
                longer.role = word.role;
            if (word.unit)
                longer.unit = word.unit;
            if (read_words(letters.substr(spelling.size()), longer)) {
                column = std::move(longer);
                return true;
            }
        }
    }
    return false;
}

// `latency_ms`, `Latency (ms)` and `LATENCYMS` are the same name. `upstream_latency_ms` has an
// unknown word, so it is some other column.
std::optional<Column> column_named(std::string_view name, std::size_t index) {
    constexpr std::size_t max_length = 48;
    if (name.size() > max_length)
        return std::nullopt;
    std::string letters;
    for (const Character& character : characters_of(lower_case(name))) {
        if (character.code == U'µ' || character.code == U'μ')
            letters += 'u';
        else if (character.code < 128 && std::isalnum(static_cast<int>(character.code)) != 0)
            letters += static_cast<char>(character.code);
    }
    Column column{index, std::string(name)};
    return read_words(letters, column) ? std::optional(column) : std::nullopt;
}

class Layout {
public:
    explicit Layout(const Row& header) {
        constexpr std::size_t max_columns = 1000;
        for (std::size_t index = 0; index < std::min(header.size(), max_columns); ++index) {
            const std::optional<Column> column = column_named(header[index], index);
            if (!column || !column->role)
                continue;
            std::optional<Column>& place = columns_[static_cast<std::size_t>(*column->role)];
            if (!place)
                place = column;
            else if (column->role == Role::latency)
                second_latency_ = column->name;
        }
    }

    const std::optional<Column>& operator[](Role role) const {
        return columns_[static_cast<std::size_t>(role)];
    }

    [[nodiscard]] bool has_time() const { return has(Role::start) || has(Role::end); }
    [[nodiscard]] bool has_both_times() const { return has(Role::start) && has(Role::end); }
    [[nodiscard]] bool is_complete() const {
        return has_both_times() || (has_time() && has(Role::latency));
    }
    [[nodiscard]] bool is_partial() const {
        return has_time() || has(Role::latency) || has(Role::time);
    }

    // Returns why the table cannot be used, or nothing if it can.
    [[nodiscard]] std::optional<std::string> problem() const {
        if (const auto& time = (*this)[Role::time]; time && !has_time() && has(Role::latency))
            return format("has the column {}, whose name does not say whether it is the start or "
                          "the end of a request",
                          quote(time->name));
        if (!is_complete())
            return has(Role::latency) ? "has no column for the time at which a request started or "
                                        "ended"
                                      : "has no column for the latency";
        const auto& latency = (*this)[Role::latency];
        if (latency && !second_latency_.empty())
            return format("has two columns that could be the latency, {} and {}",
                          quote(latency->name), quote(second_latency_));
        if (latency && !latency->unit && !has_both_times())
            return format("has the column {}, whose name does not give a unit",
                          quote(latency->name));
        return std::nullopt;
    }

    [[nodiscard]] std::vector<std::size_t> number_columns() const {
        std::vector<std::size_t> indexes;
        for (const Role role : {Role::start, Role::end, Role::latency}) {
            if (const auto& column = (*this)[role])
                indexes.push_back(column->index);
        }
        return indexes;
    }

    // `fields[index]` is the text of a column.
    void add(const auto& fields, char decimal_mark, Collector& collector) const {
        Timing timing;
        if (const auto& start = (*this)[Role::start])
            timing.start = parse_time(fields[start->index], start->unit, decimal_mark);
        if (const auto& end = (*this)[Role::end])
            timing.end = parse_time(fields[end->index], end->unit, decimal_mark);
        if (const auto& latency = (*this)[Role::latency]; latency && latency->unit)
            timing.latency = parse_amount(fields[latency->index], *latency->unit, decimal_mark);
        const auto name = [&](Role role) -> std::string_view {
            const auto& column = (*this)[role];
            return column ? trim(fields[column->index]) : "";
        };
        collector.add(timing, Side::client,
                      {name(Role::pod), name(Role::pod_uid), name(Role::k8s_namespace),
                       name(Role::container)});
    }

private:
    [[nodiscard]] bool has(Role role) const { return (*this)[role].has_value(); }

    std::array<std::optional<Column>, role_count> columns_;
    std::string second_latency_;
};

class PlainJson : public JsonReader {
public:
    PlainJson(Collector& collector, const Row& keys)
        : collector_(collector), keys_(keys), layout_(keys), fields_(keys.size()) {}

    void on_value(const JsonPath& path, std::string_view text) override {
        for (std::size_t index = 0; path.size() == 1 && index < fields_.size(); ++index) {
            if (path.last() == keys_[index])
                fields_[index] = text;
        }
    }
    void on_object_end(const JsonPath& path) override {
        if (path.size() > 0)
            return;
        layout_.add(fields_, '.', collector_);
        on_damage();
    }
    void on_damage() override {
        for (std::string& field : fields_)
            field.clear();
    }

private:
    Collector& collector_;
    Row keys_;
    Layout layout_;
    std::vector<std::string> fields_;
};

std::optional<Reader> recognise_json(const Sample& sample) {
    Row keys;
    for (const JsonField& field : sample.json_fields) {
        if (field.at_top_level && column_named(field.key, 0))
            keys.add(field.key);
    }
    const Layout layout(keys);
    if (!layout.is_complete())
        return std::nullopt;
    if (const auto problem = layout.problem())
        return Reader{LogFormat::plain, hint, refusal(*problem)};
    return Reader{LogFormat::plain, hint, json_read_by<PlainJson>(keys)};
}

void read_table(const Table& table, Lines& lines, Collector& collector) {
    const Row& header = table.first_row;
    if (header.find("responsetime") && header.find("offset"))
        collector.refuse("is from hey, which gives no absolute time for a request",
                         "Use a load generator that does, such as k6 with --out json=FILE, or "
                         "vegeta. Or record the trace with --requests, which needs no log.");
    const Layout layout(header);
    if (const auto problem = layout.problem())
        collector.refuse(*problem);
    const char decimal_mark = find_decimal_mark(table, layout.number_columns(), collector);
    for_each_row(lines, table, true, collector, [&](const Row& row) {
        // A decimal comma that is not quoted splits a number, and moves the later fields.
        if (row.size() > header.size() && !row[header.size()].empty())
            collector.skip("has more fields than the header");
        else
            layout.add(row, decimal_mark, collector);
    });
}

} // namespace

std::optional<Reader> recognise_plain(const Sample& sample) {
    if (!sample.json_fields.empty())
        return recognise_json(sample);
    auto table = find_table(sample.lines, [](const Row& row) { return Layout(row).is_complete(); });
    if (!table)
        table = find_table(sample.lines, [](const Row& row) { return Layout(row).is_partial(); });
    if (!table)
        return std::nullopt;
    return Reader{LogFormat::plain, hint,
                  [table = std::move(*table)](Lines& lines, Collector& collector) {
                      read_table(table, lines, collector);
                  }};
}

} // namespace ts::request_logs
