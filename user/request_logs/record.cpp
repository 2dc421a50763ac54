#include "request_logs/record.hpp"

namespace ts::request_logs {

std::string_view describe(LogFormat format) {
    switch (format) {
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

bool holds_spans(LogFormat format) {
    return format == LogFormat::otlp || format == LogFormat::jaeger || format == LogFormat::zipkin;
}

} // namespace ts::request_logs
