// vegeta gives each request's start, and its latency in nanoseconds.
#include "request_logs/formats/formats.hpp"
#include "request_logs/read/csv.hpp"

namespace ts::request_logs {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view hint = "Write the results with: vegeta encode --to json";

// The CSV has no header. These are its first columns, and it has at least six.
constexpr std::size_t time_column = 0;
constexpr std::size_t status_column = 1;
constexpr std::size_t latency_column = 2;
constexpr std::size_t min_columns = 6;

class VegetaJson : public JsonReader {
public:
    explicit VegetaJson(Collector& collector) : collector_(collector) {}

    void on_value(const JsonPath& path, std::string_view text) override {
        if (path.is("timestamp"))
            timing_.start = parse_time(text);
        else if (path.is("latency"))
            timing_.latency = parse_amount(text, 1ns);
    }
    void on_object_end(const JsonPath& path) override {
        if (path.size() == 0)
            collector_.add(std::exchange(timing_, {}), Side::client);
    }
    void on_damage() override { timing_ = {}; }

private:
    Collector& collector_;
    Timing timing_;
};

bool is_result(const Row& row) {
    return row.size() >= min_columns &&
           (parse_time(row[time_column], 1ns) || parse_time(row[time_column], 1ns, ',')) &&
           !parse_date_and_time(row[time_column]) &&
           parse_amount(row[status_column], 1ns).value_or(1000ns) < 1000ns;
}

void read_table(const Table& table, Lines& lines, Collector& collector) {
    const char decimal_mark = find_decimal_mark(table, {time_column, latency_column}, collector);
    for_each_row(lines, table, false, collector, [&](const Row& row) {
        if (row.size() < min_columns)
            return collector.skip("has too few fields");
        collector.add({.start = parse_time(row[time_column], 1ns, decimal_mark),
                       .latency = parse_amount(row[latency_column], 1ns, decimal_mark)},
                      Side::client);
    });
}

} // namespace

std::optional<Reader> recognise_vegeta(const Sample& sample) {
    if (sample.has_top_level_key("timestamp") && sample.has_top_level_key("latency") &&
        sample.has_top_level_key("code") && sample.has_top_level_key("bytesout"))
        return Reader{LogFormat::vegeta, hint, json_read_by<VegetaJson>()};
    auto table = find_table(sample.lines, is_result);
    if (!table)
        return std::nullopt;
    return Reader{LogFormat::vegeta, hint,
                  [table = std::move(*table)](Lines& lines, Collector& collector) {
                      read_table(table, lines, collector);
                  }};
}

} // namespace ts::request_logs
