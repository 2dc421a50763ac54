// These types are all that is kept of a log. They have no place for a URL or a client's address.
#pragma once

#include "event.hpp"

namespace ts::request_logs {

enum class LogFormat : std::uint8_t { plain, nginx, envoy, otlp, jaeger, zipkin, k6, vegeta };

// Returns text such as "an nginx log".
std::string_view describe(LogFormat kind);
bool holds_spans(LogFormat kind);

// The Side says which end of the connection timed a request.
enum class Side : std::uint8_t { client, server };

// A name is empty if the log does not give it.
template <typename Text> struct BasicNames {
    Text pod = {};
    Text pod_uid = {};
    Text k8s_namespace = {};
    Text container = {};
    // These two are weak names. They often equal a pod's name and a workload's name, but need not.
    Text host = {};
    Text service = {};
    bool operator==(const BasicNames&) const = default;
};
using Names = BasicNames<std::string>;
using NameViews = BasicNames<std::string_view>;

inline NameViews view_of(const Names& names) {
    return {names.pod,       names.pod_uid, names.k8s_namespace,
            names.container, names.host,    names.service};
}

// An Origin holds what many requests have in common: who timed them, and whom they name.
struct Origin {
    LogFormat format = LogFormat::plain;
    Side side = Side::client;
    Names names;
    std::uint64_t requests = 0;
    WallTime first_end = WallTime::max();
    WallTime last_end = WallTime::min();
    // This is false for the calls that a server made, if the logs also hold the calls that it got.
    bool used = true;
};

using OriginId = std::uint32_t;

struct Record {
    WallTime end;
    Duration latency{};
    std::uint64_t origin = 0; // This is an OriginId. It is wider so that a Record has no padding.
};

} // namespace ts::request_logs
