// Relatives holds the groups that a prediction simulates beside its own: the limits above it, and
// the other groups that use the quota of those limits.
#pragma once

#include "predict/forecast.hpp"
#include "predict/model/model.hpp"

namespace ts {

// A trace can hold any values. This returns a limit that a kernel could have.
Limit within_bounds(Limit limit);

class Relatives {
public:
    // The arguments must outlive this object.
    Relatives(const TraceDemand& trace_demand, const Demand& demand, const Model& model);

    // Returns the groups for one part of the model, under their recorded limits. The predicted
    // group is at own_index(), and has no jobs yet.
    [[nodiscard]] std::vector<simulator::GroupSetup> groups_in(std::size_t part) const;
    [[nodiscard]] std::size_t own_index() const { return ancestors_.size(); }

    // Changes the limits that would change together with the group's. A pod's own limit changes
    // only if `raises_pod` is true.
    void follow(std::vector<simulator::GroupSetup>& groups, const Limit& after, bool raises_pod,
                SideEffects& effects) const;

    [[nodiscard]] bool has_limits_below() const { return has_limits_below_; }
    [[nodiscard]] bool has_unseen_neighbours() const { return has_unseen_neighbours_; }

private:
    struct Neighbour {
        const Demand* demand;
        std::size_t parent;
        std::uint32_t threads;
        std::vector<JobList> jobs_by_part;
    };

    void add_neighbours(const TraceDemand& trace_demand);
    [[nodiscard]] PodLimit find_pod_limit(const TraceDemand& trace_demand) const;
    [[nodiscard]] simulator::GroupSetup setup_of(const Demand& demand, const Part& part) const;

    const Demand& demand_;
    const Model& model_;
    std::vector<const Demand*> ancestors_; // The outermost comes first.
    std::vector<Neighbour> neighbours_;
    bool has_limits_below_ = false;
    bool has_unseen_neighbours_ = false;
    PodLimit pod_limit_ = PodLimit::none;
};

} // namespace ts
