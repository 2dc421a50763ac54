// A History adds up the hours that Prometheus has for one workload, and finds the limit that they
// call for.
#pragma once

#include "rightsize/workload.hpp"
#include "sizing/ladder.hpp"

namespace ts::rightsize {

// An Hour is shorter if the whole window is. Each share is that of the worst replica.
struct Hour {
    WallTime start;
    Duration length{};
    double observed_seconds = 0; // This is the sum over the replicas, and so is the next figure.
    double cpu_seconds = 0;
    double busiest_cores = 0;
    double peak_cores = 0;
    double hidden_share = 0;
    sizing::PerStep<double> shadow_shares{};
    // These two are for the replicas that had today's limit, if there were any. The second leaves
    // out those that were barely throttled.
    std::optional<double> stalled_share = {};
    double serious_share = 0;
    std::string worst_replica = {};
    bool has_other_limit = false;
    std::optional<sizing::Startup> startup = {};
};

// A StallCurve gives the share of time stalled under any limit, from the shares for the ladder.
struct StallCurve {
    sizing::PerStep<double> shares{};
    double peak_cores = 0;

    void keep_worst(const StallCurve& other);
    [[nodiscard]] double at(double cores) const;
};

class History {
public:
    void add(const Hour& hour);
    // Of an hour that lacks some figures, only the measured stalls count.
    void add_incomplete(const Hour& hour);

    // Fills in the figures and the findings. The workload must have today's settings, and the goal
    // must be about `stalled_share` alone.
    void conclude(Workload& workload, const Goal& goal, Duration min_data) const;

private:
    void add_stalls(const Hour& hour);
    void judge(Workload& workload, const Goal& goal, const StallCurve& curve) const;

    Duration covered_{};
    Duration covered_with_todays_limit_{};
    double observed_seconds_ = 0;
    double cpu_seconds_ = 0;
    double busiest_cores_ = 0;
    std::optional<WorstStalls> worst_;
    double serious_share_ = 0;
    std::optional<sizing::Startup> startup_;
    bool hides_demand_ = false;
    bool is_complete_ = true;
    StallCurve with_todays_limit_;
    StallCurve with_other_limits_;
    bool was_hidden_by_other_limit_ = false;
};

} // namespace ts::rightsize
