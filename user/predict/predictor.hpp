// A Predictor simulates one group's recorded demand under other settings.
#pragma once

#include "predict/demand/extractor.hpp"
#include "predict/forecast.hpp"

namespace ts {

// A setting that is left out keeps its recorded value.
struct Change {
    // If the inner value is empty, the limit is removed.
    std::optional<std::optional<std::int64_t>> millicores = {};
    std::optional<Duration> period = {};
    std::optional<Duration> burst = {};
    std::optional<std::uint32_t> threads = {};
    bool operator==(const Change&) const = default;
};

class Predictor {
public:
    // The arguments must outlive the Predictor. `group` is one of the groups in `recorded`.
    Predictor(const TraceDemand& trace_demand, const Summary& recorded, const GroupSummary& group);

    // Replays the recorded settings, and returns the replay with its caveats.
    [[nodiscard]] Forecast check() const;

    // These throw a usage Error for a limit that the kernel would reject.
    [[nodiscard]] Limit limit_after(const Change& change) const;
    [[nodiscard]] Prediction predict(const Change& change) const;

    [[nodiscard]] const Demand& demand() const { return demand_; }
    // Returns the limit above which nothing can stall.
    [[nodiscard]] std::int64_t max_millicores(Duration period) const;

private:
    void add_related_groups(const TraceDemand& trace_demand);
    void add_group_setup(const Demand& demand, std::optional<std::size_t> parent, bool with_jobs);
    void adjust_pod_limit(simulator::Setup& setup, Prediction& prediction) const;
    void resize_pool(simulator::Setup& setup, const Change& change, Prediction& prediction) const;
    void run(const simulator::Setup& setup, Prediction& prediction) const;

    const Summary& recorded_;
    const GroupSummary& group_;
    const Demand& demand_;
    simulator::Setup setup_; // This has the recorded settings.
    std::size_t group_index_ = 0;
    std::vector<Caveat> caveats_;
};

} // namespace ts
