// `rightsize` recommends a limit and a CPU request for every workload.
#pragma once

#include "app/options.hpp"
#include "output/common/view_options.hpp"
#include "prometheus/http_client.hpp"
#include "rightsize/goals.hpp"

namespace ts {

struct RightsizeOptions {
    SourceOptions source;
    OutputOptions output;
    ViewOptions view;

    prometheus::Connection connection; // Its URL has no host if the data is from traces.
    std::optional<Duration> window;
    std::vector<std::string> matchers;
    std::string prometheus_option; // This is one of the given options that need --prometheus.
    bool prints_rules = false;

    rightsize::Goals goals;
    std::optional<Duration> min_data;
    bool adds_limits = false;
    bool allows_burstable = false;
    std::vector<std::string> object_files;
};

ExitStatus run_rightsize(const RightsizeOptions& options);

} // namespace ts
