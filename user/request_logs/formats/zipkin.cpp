// Version 2 of Zipkin's JSON is a list of spans, or a list of such lists. Times are in
// microseconds.
#include "request_logs/formats/spans.hpp"

namespace ts::request_logs {
namespace {

using namespace std::chrono_literals;

class ZipkinJson : public JsonReader {
public:
    explicit ZipkinJson(Collector& collector) : collector_(collector) {}

    void on_value(const JsonPath& path, std::string_view text) override {
        if (path.is("timestamp"))
            span_.timing.start = parse_time(text, 1us);
        else if (path.is("duration"))
            span_.timing.latency = parse_amount(text, 1us);
        else if (path.is("kind"))
            span_.kind = parse_span_kind(text);
        else if (path.is("localendpoint", "servicename") ||
                 (path.size() == 2 && is_name(path.parent(), "tags")))
            set_name(names_, path.last(), text);
    }
    void on_object_end(const JsonPath& path) override {
        if (path.size() > 0)
            return;
        add_span(span_, names_, collector_);
        on_damage();
    }
    void on_damage() override {
        span_ = {};
        names_ = {};
    }

private:
    Collector& collector_;
    Span span_;
    Names names_;
};

} // namespace

std::optional<Reader> recognise_zipkin(const Sample& sample) {
    if (!sample.has_top_level_key("traceid") || !sample.has_top_level_key("id"))
        return std::nullopt;
    if (sample.has_top_level_key("binaryannotations"))
        return Reader{LogFormat::zipkin, spans_hint,
                      refusal("is in version 1 of Zipkin's format, which cannot be read",
                              "Get the spans from Zipkin's /api/v2/traces.")};
    if (!sample.has_top_level_key("localendpoint") && !sample.has_top_level_key("tags") &&
        !sample.has_top_level_key("kind"))
        return std::nullopt;
    return Reader{LogFormat::zipkin, spans_hint, json_read_by<ZipkinJson>()};
}

} // namespace ts::request_logs
