// Routes answers the HTTP requests of `serve`, from the metrics that the tracing thread publishes.
#pragma once

#include "serve/http/server.hpp"
#include "serve/metrics/exposition.hpp"

#include <mutex>

namespace ts {

class Routes {
public:
    // An older snapshot means that the tracing thread is stuck.
    static constexpr Duration max_snapshot_age = std::chrono::seconds(15);

    explicit Routes(std::string version);

    void publish(MetricsSnapshot snapshot, std::optional<Duration> probe_time,
                 std::optional<FlightStats> flight);
    Reply route(std::string_view path);

private:
    std::mutex mutex_;
    std::shared_ptr<const MetricsSnapshot> snapshot_;
    ProcessStats process_;
};

} // namespace ts
