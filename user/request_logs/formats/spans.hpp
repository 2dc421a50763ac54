// This is what the three formats of spans have in common.
#pragma once

#include "request_logs/formats/formats.hpp"

namespace ts::request_logs {

constexpr std::string_view spans_hint =
    "Export spans of the kind server, or else client, with their start and their duration.";

// A producer and a consumer count as internal.
enum class SpanKind : std::uint8_t { internal, server, client, invalid };

struct Span {
    Timing timing;
    SpanKind kind = SpanKind::internal;
};

// Parses a word such as `server`, `SERVER` or `SPAN_KIND_SERVER`, or OTLP's number for it.
SpanKind parse_span_kind(std::string_view text);

// Keeps the attribute if it is one that names a pod, a host or a service.
void set_name(Names& names, std::string_view key, std::string_view value);

// `names` are those of the process that wrote the span.
void add_span(const Span& span, const Names& names, Collector& collector);

// Some formats can give a process's names after its spans, which must then wait in memory. This
// refuses the file if too many are waiting.
void check_waiting_spans(std::size_t count, const Collector& collector);

// An Attribute collects the two halves of `{"key": "service.name", "value": "cart"}`.
struct Attribute {
    std::string key;
    std::string value;

    void clear() {
        key.clear();
        value.clear();
    }
};

} // namespace ts::request_logs
