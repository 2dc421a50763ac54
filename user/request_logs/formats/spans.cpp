#include "request_logs/formats/spans.hpp"

#include "base/format.hpp"

namespace ts::request_logs {

SpanKind parse_span_kind(std::string_view text) {
    using enum SpanKind;
    // These are in the order of OTLP's numbers.
    constexpr std::pair<std::string_view, SpanKind> kinds[] = {
        {"unspecified", internal}, {"internal", internal}, {"server", server},
        {"client", client},        {"producer", internal}, {"consumer", internal}};
    if (constexpr std::string_view prefix = "SPAN_KIND_";
        is_name(text.substr(0, prefix.size()), "spankind"))
        text.remove_prefix(std::min(prefix.size(), text.size()));
    const std::optional<Duration> number = parse_amount(text, Duration(1));
    for (Duration::rep index = 0; const auto& [name, kind] : kinds) {
        if (number == Duration(index++) || is_name(text, name))
            return kind;
    }
    return text.empty() ? internal : invalid;
}

// `container.id` is not used, because SDKs often detect the wrong container.
void set_name(Names& names, std::string_view key, std::string_view value) {
    constexpr std::pair<std::string_view, std::string Names::*> attributes[] = {
        {"k8spodname", &Names::pod},
        {"k8spoduid", &Names::pod_uid},
        {"k8snamespacename", &Names::k8s_namespace},
        {"k8scontainername", &Names::container},
        {"hostname", &Names::host},
        {"servicename", &Names::service}};
    for (const auto& [name, member] : attributes) {
        if (is_name(key, name))
            names.*member = value.substr(0, max_name_bytes);
    }
}

// A client span names the caller, and not the pod that served the request.
void add_span(const Span& span, const Names& names, Collector& collector) {
    switch (span.kind) {
    case SpanKind::internal:
        return collector.leave_out("internal span");
    case SpanKind::server:
        return collector.add(span.timing, Side::server, view_of(names));
    case SpanKind::client:
        return collector.add(span.timing, Side::client);
    case SpanKind::invalid:
        return collector.skip("has an unknown kind of span");
    }
}

void check_waiting_spans(std::size_t count, const Collector& collector) {
    constexpr std::size_t max_waiting = 250'000;
    if (count > max_waiting)
        collector.refuse(format("has more than {} spans before the names of their process, which "
                                "is the maximum",
                                max_waiting),
                         "Export the spans in smaller batches.");
}

} // namespace ts::request_logs
