// A trace of Jaeger has a list of spans, and then the processes that wrote them. A process's id is
// valid only within its trace. Times are in microseconds.
#include "request_logs/formats/spans.hpp"

#include <map>

namespace ts::request_logs {
namespace {

using namespace std::chrono_literals;

class JaegerJson : public JsonReader {
public:
    explicit JaegerJson(Collector& collector) : collector_(collector) {}

    void on_value(const JsonPath& path, std::string_view text) override {
        if (path.ends_with("tags", "key"))
            tag_.key = text;
        else if (path.ends_with("tags", "value"))
            tag_.value = text;
        else if (path.ends_with("spans", "starttime"))
            span_.span.timing.start = parse_time(text, 1us);
        else if (path.ends_with("spans", "duration"))
            span_.span.timing.latency = parse_amount(text, 1us);
        else if (path.ends_with("spans", "processid"))
            span_.process = text.substr(0, max_id_bytes);
        else if (path.ends_with("servicename"))
            set_name(names_, "service.name", text);
    }

    void on_object_end(const JsonPath& path) override {
        if (path.ends_with("tags")) {
            if (!path.ends_with("spans", "tags"))
                set_name(names_, tag_.key, tag_.value);
            else if (is_name(tag_.key, "spankind"))
                span_.span.kind = parse_span_kind(tag_.value);
            tag_.clear();
        } else if (path.ends_with("spans")) {
            end_span();
        } else if (is_name(path.parent(), "processes")) {
            if (processes_.size() == max_origins)
                collector_.refuse("has a trace with too many processes",
                                  "Keep only the spans of the workload that was traced.");
            processes_[std::string(path.last().substr(0, max_id_bytes))] =
                std::exchange(names_, {});
        } else if (path.size() == 0 || path.is("data")) {
            for (const WaitingSpan& waiting : waiting_)
                add_span(waiting.span, names_of(waiting.process), collector_);
            on_damage();
        }
    }

    void on_damage() override {
        span_ = {};
        tag_.clear();
        names_ = {};
        waiting_.clear();
        processes_.clear();
    }

private:
    static constexpr std::size_t max_id_bytes = 64;

    struct WaitingSpan {
        Span span;
        std::string process;
    };

    // A span with no process id holds its process itself.
    void end_span() {
        if (span_.process.empty() || span_.span.kind == SpanKind::internal) {
            add_span(span_.span, names_, collector_);
        } else {
            waiting_.push_back(span_);
            check_waiting_spans(waiting_.size(), collector_);
        }
        span_ = {};
        names_ = {};
    }

    const Names& names_of(const std::string& process) const {
        static const Names none;
        const auto found = processes_.find(process);
        return found == processes_.end() ? none : found->second;
    }

    Collector& collector_;
    WaitingSpan span_;
    Attribute tag_;
    Names names_;
    std::vector<WaitingSpan> waiting_;
    std::map<std::string, Names> processes_;
};

} // namespace

std::optional<Reader> recognise_jaeger(const Sample& sample) {
    if (!sample.has_key("spans") || !sample.has_key("operationname"))
        return std::nullopt;
    return Reader{LogFormat::jaeger, spans_hint, json_read_by<JaegerJson>()};
}

} // namespace ts::request_logs
