// The routes of `serve`, and the figures that the tracing thread leaves for them.
#pragma once

#include "serve/http/server.hpp"
#include "serve/metrics/exposition.hpp"

#include <mutex>

namespace ts {

class Routes {
public:
    // Readings that are older mean that the tracing thread is stuck.
    static constexpr Duration longest_silence = std::chrono::seconds(15);

    explicit Routes(std::string version);

    void publish(MetricsSnapshot readings, std::optional<Duration> probe_time,
                 std::optional<FlightStats> flight);
    Reply route(std::string_view path);

private:
    std::mutex mutex_;
    std::shared_ptr<const MetricsSnapshot> readings_;
    ProcessStats own_;
};

} // namespace ts
