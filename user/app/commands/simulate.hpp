// The `simulate` command runs a described workload in a simulator of the kernel.
#pragma once

#include "app/options.hpp"
#include "domain/limit.hpp"
#include "output/common/view_options.hpp"
#include "query/condition.hpp"
#include "simulator/arrivals.hpp"
#include "simulator/simulation.hpp"

namespace ts {

constexpr Duration max_simulated_time = std::chrono::hours(24);

struct SimulateOptions {
    std::optional<std::int64_t> millicores = 1000;
    std::optional<std::int64_t> pod_millicores;
    std::optional<std::int64_t> request;
    Duration period = default_period;
    Duration burst{};
    std::uint32_t threads = 16;
    simulator::Workload workload;
    Host host{simulator::host_name,
              "model",
              KernelModel::classic,
              2,
              16,
              std::chrono::milliseconds(5),
              std::chrono::milliseconds(4),
              {},
              {}};
    bool slices_expire = false;
    Duration duration = std::chrono::seconds(60);

    SourceOptions saving;
    OutputOptions output;
    ViewOptions view;
    std::vector<Condition> gate;
};

ExitStatus run_simulate(const SimulateOptions& options);

} // namespace ts
