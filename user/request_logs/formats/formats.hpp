// Each format is recognised from the start of a file, and then reads the whole file.
#pragma once

#include "request_logs/read/json.hpp"

namespace ts::request_logs {

// A Sample is the start of a file.
struct Sample {
    std::vector<std::string_view> lines;
    std::vector<JsonField> json_fields;

    // These compare the keys of the JSON with is_name().
    [[nodiscard]] bool has_key(std::string_view name) const;
    [[nodiscard]] bool has_top_level_key(std::string_view name) const;
};

struct Reader {
    LogFormat format;
    // This says how to configure the program so that it writes a usable log.
    std::string_view hint;
    // If the format is known but cannot work, this only refuses the file.
    std::function<void(Lines&, Collector&)> read;
};

// Each of these returns nothing if the sample is not in its format.
std::optional<Reader> recognise_otlp(const Sample& sample);
std::optional<Reader> recognise_jaeger(const Sample& sample);
std::optional<Reader> recognise_zipkin(const Sample& sample);
std::optional<Reader> recognise_k6(const Sample& sample);
std::optional<Reader> recognise_vegeta(const Sample& sample);
std::optional<Reader> recognise_envoy(const Sample& sample);
std::optional<Reader> recognise_plain(const Sample& sample);
std::optional<Reader> recognise_nginx(const Sample& sample);

// Returns a Reader's function that passes the JSON to a `Format`, which is a JsonReader.
template <typename Format, typename... Arguments> auto json_read_by(Arguments... arguments) {
    return [=](Lines& lines, Collector& collector) {
        Format reader(collector, arguments...);
        read_json(lines, reader, collector);
    };
}

// Returns a Reader's function that refuses the file. See Collector::refuse().
std::function<void(Lines&, Collector&)> refusal(std::string problem, std::string hint = {});

// Adds the requests of one file to the log. Throws an Error if the file cannot be used.
void read_any_format(Input& input, RequestLog& log, OriginTable& origins);

} // namespace ts::request_logs
