// k6 writes one point for each metric of each request. A point's time is the end of the request.
#include "request_logs/formats/formats.hpp"
#include "request_logs/read/csv.hpp"

namespace ts::request_logs {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view hint =
    "Run k6 with --out json=FILE. For --out csv=FILE, also set K6_CSV_TIME_FORMAT=unix_micro.";

bool is_request_duration(std::string_view metric) {
    return is_name(metric, "httpreqduration") || is_name(metric, "grpcreqduration");
}

class K6Json : public JsonReader {
public:
    explicit K6Json(Collector& collector) : collector_(collector) {}

    void on_value(const JsonPath& path, std::string_view text) override {
        if (path.is("metric"))
            point_.is_duration = is_request_duration(text);
        else if (path.is("type"))
            point_.is_point = is_name(text, "point");
        else if (point_.is_duration == false)
            return;
        else if (path.is("data", "time"))
            point_.timing.end = parse_time(text);
        else if (path.is("data", "value"))
            point_.timing.latency = parse_amount(text, 1ms);
    }
    void on_object_end(const JsonPath& path) override {
        if (path.size() > 0)
            return;
        if (point_.is_point && point_.is_duration == true)
            collector_.add(point_.timing, Side::client);
        point_ = {};
    }
    void on_damage() override { point_ = {}; }

private:
    struct Point {
        bool is_point = false;
        std::optional<bool> is_duration;
        Timing timing;
    };

    Collector& collector_;
    Point point_;
};

void read_table(const Table& table, Lines& lines, Collector& collector) {
    const std::size_t metric = table.first_row.find("metricname").value_or(0);
    const std::size_t time = table.first_row.find("timestamp").value_or(0);
    const std::size_t value = table.first_row.find("metricvalue").value_or(0);
    const char decimal_mark = find_decimal_mark(table, {time, value}, collector);
    for_each_row(lines, table, true, collector, [&](const Row& row) {
        if (is_request_duration(row[metric]))
            collector.add({.end = parse_time(row[time], {}, decimal_mark),
                           .latency = parse_amount(row[value], 1ms, decimal_mark)},
                          Side::client);
    });
}

} // namespace

std::optional<Reader> recognise_k6(const Sample& sample) {
    if (sample.has_top_level_key("metric") && sample.has_top_level_key("type") &&
        sample.has_top_level_key("data"))
        return Reader{LogFormat::k6, hint, json_read_by<K6Json>()};
    auto table = find_table(sample.lines, [](const Row& row) {
        return row.find("metricname") && row.find("timestamp") && row.find("metricvalue");
    });
    if (!table)
        return std::nullopt;
    return Reader{LogFormat::k6, hint,
                  [table = std::move(*table)](Lines& lines, Collector& collector) {
                      read_table(table, lines, collector);
                  }};
}

} // namespace ts::request_logs
