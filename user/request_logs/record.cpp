#include "request_logs/record.hpp"

namespace ts::request_logs {

std::string_view describe(LogFormat kind) {
    switch (kind) {
    case LogFormat::plain:
        return "a plain request log";
    case LogFormat::nginx:
        return "an nginx log";
    case LogFormat::envoy:
        return "an Envoy or Istio log";
    case LogFormat::otlp:
        return "OTLP spans";
    case LogFormat::jaeger:
        return "Jaeger spans";
    case LogFormat::zipkin:
        return "Zipkin spans";
    case LogFormat::k6:
        return "k6 results";
    case LogFormat::vegeta:
        return "vegeta results";
    }
    return {};
}

bool holds_spans(LogFormat kind) {
    return kind == LogFormat::otlp || kind == LogFormat::jaeger || kind == LogFormat::zipkin;
}

} // namespace ts::request_logs
