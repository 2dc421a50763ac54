// One group's recorded demand, run under other settings.
#pragma once

#include "predict/demand/extractor.hpp"
#include "predict/forecast.hpp"

namespace ts {

// What is left out stays as it was recorded.
struct Change {
    std::optional<std::optional<std::int64_t>> millicores = {}; // nothing within is no limit
    std::optional<Duration> period = {};
    std::optional<Duration> burst = {};
    std::optional<std::uint32_t> threads = {};
    bool operator==(const Change&) const = default;
};

class Predictor {
public:
    // Both must outlive it. `group` is one of the summary's.
    Predictor(const TraceDemand& trace_demand, const Summary& recorded, const GroupSummary& group);

    // The replay, and how far it can be trusted.
    [[nodiscard]] Forecast check() const;

    // These throw a usage Error for a limit that the kernel would refuse.
    [[nodiscard]] Limit limit_after(const Change& change) const;
    [[nodiscard]] Prediction predict(const Change& change) const;

    [[nodiscard]] const Demand& demand() const { return demand_; }
    // Above this, no limit stalls anything.
    [[nodiscard]] std::int64_t max_millicores(Duration period) const;

private:
    void add_family(const TraceDemand& trace_demand);
    void add_group_setup(const Demand& demand, std::optional<std::size_t> parent, bool with_jobs);
    void move_pod(simulator::Setup& setup, Prediction& prediction) const;
    void resize(simulator::Setup& setup, const Change& change, Prediction& prediction) const;
    void run(const simulator::Setup& setup, Prediction& prediction) const;

    const Summary& recorded_;
    const GroupSummary& group_;
    const Demand& demand_;
    simulator::Setup setup_; // as recorded
    std::size_t place_ = 0;
    std::vector<Caveat> caveats_;
};

} // namespace ts
