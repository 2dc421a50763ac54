// OTLP nests spans as resourceSpans, scopeSpans and spans. Each resource has the names of a
// process.
#include "request_logs/formats/spans.hpp"

namespace ts::request_logs {
namespace {

using namespace std::chrono_literals;

// Tempo calls the list of resources "batches".
bool is_resource_list(const JsonPath& path) {
    return path.ends_with("resourcespans") || path.ends_with("batches");
}

class OtlpJson : public JsonReader {
public:
    explicit OtlpJson(Collector& collector) : collector_(collector) {}

    void on_value(const JsonPath& path, std::string_view text) override {
        if (path.ends_with("spans", "starttimeunixnano"))
            span_.timing.start = parse_time(text, 1ns);
        else if (path.ends_with("spans", "endtimeunixnano"))
            span_.timing.end = parse_time(text, 1ns);
        else if (path.ends_with("spans", "kind"))
            span_.kind = parse_span_kind(text);
        else if (path.ends_with("resource", "attributes", "key"))
            attribute_.key = text;
        else if (path.ends_with("resource", "attributes", "value", "stringvalue"))
            attribute_.value = text;
    }

    void on_object_end(const JsonPath& path) override {
        if (path.ends_with("spans")) {
            waiting_.push_back(std::exchange(span_, {}));
            check_waiting_spans(waiting_.size(), collector_);
            if (has_resource_)
                add_waiting();
        } else if (path.ends_with("resource", "attributes")) {
            set_name(names_, attribute_.key, attribute_.value);
            attribute_.clear();
        } else if (path.ends_with("resource")) {
            has_resource_ = true;
        } else if (is_resource_list(path)) {
            add_waiting();
            on_damage();
        }
    }

    void on_damage() override {
        span_ = {};
        attribute_.clear();
        names_ = {};
        has_resource_ = false;
        waiting_.clear();
    }

private:
    void add_waiting() {
        for (const Span& span : waiting_)
            add_span(span, names_, collector_);
        waiting_.clear();
    }

    Collector& collector_;
    Span span_;
    Attribute attribute_;
    Names names_;
    bool has_resource_ = false;
    std::vector<Span> waiting_;
};

} // namespace

std::optional<Reader> recognise_otlp(const Sample& sample) {
    if (!sample.has_key("resourcespans") &&
        !(sample.has_key("spans") && sample.has_key("starttimeunixnano")))
        return std::nullopt;
    return Reader{LogFormat::otlp, spans_hint, json_read_by<OtlpJson>()};
}

} // namespace ts::request_logs
