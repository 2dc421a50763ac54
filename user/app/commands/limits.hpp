// The `limits` command shows limits and counters from the cgroup files, without tracing.
#pragma once

#include "app/options.hpp"
#include "output/common/view_options.hpp"

namespace ts {

struct LimitsOptions {
    SelectorOptions select;
    std::string host_root;
    OutputOptions output;
    ViewOptions view;
    std::optional<Duration> interval;
    bool watch = false;
    std::optional<Duration> duration;

    // If one of these is set, the command only converts them to the values of cgroup files.
    std::optional<std::int64_t> request;
    std::optional<std::int64_t> limit;
    std::optional<Duration> period;
};

ExitStatus run_limits(const LimitsOptions& options);

} // namespace ts
