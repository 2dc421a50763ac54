#include "request_logs/formats/formats.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace ts::request_logs {
namespace {

constexpr std::size_t sample_bytes = 1U << 20U;
constexpr std::size_t sample_lines = 5000;

// The formats that need the most evidence come first.
constexpr std::array recognisers{recognise_otlp,  recognise_jaeger, recognise_zipkin,
                                 recognise_k6,    recognise_vegeta, recognise_envoy,
                                 recognise_plain, recognise_nginx};

constexpr std::string_view known_formats =
    "A request log can be CSV with a header such as start_unix_ms,latency_ms. It can also be an "
    "access log of nginx, Envoy or Istio, spans as OTLP, Jaeger or Zipkin JSON, or the results of "
    "k6 or vegeta.";

[[noreturn]] void refuse(const Input& input, std::string_view problem, std::string_view hint) {
    throw Error(ExitStatus::failed, format("{} {}", input.name(), problem), std::string(hint));
}

bool is_binary(std::string_view start) {
    return std::ranges::any_of(start.substr(0, 256), [](unsigned char byte) {
        return byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r' && byte != '\x1b';
    });
}

// Says what a file is if no format has recognised it.
[[noreturn]] void refuse_unknown(const Input& input, std::string_view start, const Sample& sample) {
    if (input.damage() != GzipDamage::none)
        refuse(input, "is damaged: its gzip data is truncated or not valid",
               "Copy the file again.");
    if (trim(start).empty() || trim(start) == "[]" || trim(start) == "{}")
        refuse(input, "is empty, so it has no request",
               "A program can keep its log in a buffer until it exits or is told to flush it.");
    if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff"))
        refuse(input, "is in UTF-16, and a request log must be in UTF-8",
               "Convert it with: iconv -f UTF-16 -t UTF-8");
    if (start.starts_with("\x89TSCOPE"))
        refuse(input, "is a trace, not a request log", "Give a trace's name without an option.");
    if (start.starts_with("PK\x03\x04") && start.find("xl/") != std::string_view::npos)
        refuse(input, "is a spreadsheet", "Save it as CSV, with every digit of the times shown.");
    if (const auto hint = hint_for_compression(start))
        refuse(input, "is not text", *hint);
    if (is_binary(start)) {
        if (start.substr(0, 32).find("\x06Result") != std::string_view::npos)
            refuse(input, "is in vegeta's binary format, which cannot be read",
                   "Convert it with: vegeta encode --to json FILE");
        // The collector's file exporter puts a length of four bytes before each message.
        if (start.starts_with('\n') || start.find('\n') == 4)
            refuse(input, "looks like protobuf, which cannot be read",
                   "Export the spans as JSON. In the OpenTelemetry Collector, give the file "
                   "exporter `format: json`.");
        refuse(input, "is not UTF-8 text", known_formats);
    }
    if (sample.has_top_level_key("log") && sample.has_top_level_key("stream"))
        refuse(input, "is Docker's own log file, which wraps each line in JSON",
               "Save the output of docker logs or kubectl logs instead.");
    if (sample.has_key("resourcelogs") || sample.has_key("resourcemetrics"))
        refuse(input, "holds OTLP logs or metrics, and no spans",
               "Add the file exporter to the collector's traces pipeline.");
    if (sample.has_key("traceid") && sample.has_key("kind"))
        refuse(input, "holds spans in a format that is not OTLP, Jaeger or Zipkin v2",
               "The console exporters of the SDKs each have their own format. Use the file "
               "exporter of the OpenTelemetry Collector, or the API of Jaeger or Zipkin.");
    if (sample.has_top_level_key("metrics") || sample.has_top_level_key("latencies"))
        refuse(input, "is the summary of a load test, and has no single requests",
               "Use k6 run --out json=FILE, or vegeta encode --to json.");
    refuse(input, "is not in a known format of request log", known_formats);
}

Reader recognise(Input& input) {
    if (input.peek(byte_order_mark.size()).starts_with(byte_order_mark))
        input.skip(byte_order_mark.size());
    const std::string_view start = input.peek(sample_bytes).substr(0, sample_bytes);
    const char ending = start.find('\n') != std::string_view::npos ? '\n' : '\r';
    Sample sample{{}, sample_json_fields(start)};
    for (std::string_view rest = start; !rest.empty() && sample.lines.size() < sample_lines;) {
        std::string_view line = rest.substr(0, rest.find(ending));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        sample.lines.push_back(line);
    }
    if (!is_binary(start)) {
        for (const auto recogniser : recognisers) {
            if (std::optional<Reader> reader = recogniser(sample))
                return std::move(*reader);
        }
    }
    refuse_unknown(input, start, sample);
}

} // namespace

bool Sample::has_key(std::string_view name) const {
    return std::ranges::any_of(json_fields,
                               [&](const JsonField& field) { return is_name(field.key, name); });
}

bool Sample::has_top_level_key(std::string_view name) const {
    return std::ranges::any_of(json_fields, [&](const JsonField& field) {
        return field.at_top_level && is_name(field.key, name);
    });
}

std::function<void(Lines&, Collector&)> refusal(std::string problem, std::string hint) {
    return [problem = std::move(problem), hint = std::move(hint)](
               Lines& /*lines*/, Collector& collector) { collector.refuse(problem, hint); };
}

void read_any_format(Input& input, RequestLog& log, OriginTable& origins) {
    const Reader reader = recognise(input);
    Lines lines(input);
    Collector collector(reader.format, reader.hint, lines, input.name(), log, origins);
    reader.read(lines, collector);
    collector.finish(input.damage());
}

} // namespace ts::request_logs
