#include "request_logs/formats/spans.hpp"

#include "base/format.hpp"

namespace ts::request_logs {

std::optional<Side> parse_span_kind(std::string_view text) {
    if (is_name(text, "server") || is_name(text, "spankindserver"))
        return Side::server;
    if (is_name(text, "client") || is_name(text, "spankindclient"))
        return Side::client;
    return std::nullopt;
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
    if (!span.side)
        collector.leave_out("internal span");
    else
        collector.add(span.timing, *span.side,
                      span.side == Side::server ? view_of(names) : NameViews());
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
