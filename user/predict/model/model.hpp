// A Model is a group's demand in the form that the simulator takes.
#pragma once

#include "analysis/summary/summary.hpp"
#include "predict/model/margin.hpp"
#include "predict/model/packing.hpp"
#include "predict/model/phases.hpp"

namespace ts {

// A Part holds the time of one kind of phase and one weight. Each part is simulated by itself.
struct Part {
    PhaseKind phase = PhaseKind::load;
    std::uint64_t weight = 1;
    std::vector<Interval> intervals; // These are the recorded times.
    Packed packed;
    std::map<Assumption, JobList> jobs = {};

    // There is always a list for Assumption::likely, which is used for any that is missing.
    [[nodiscard]] const JobList& jobs_under(Assumption assumption) const {
        return jobs.at(jobs.contains(assumption) ? assumption : Assumption::likely);
    }
};

struct Model {
    std::vector<Phase> phases;
    std::vector<Part> parts;
    std::uint32_t threads = 1;
    bool uses_requests = false;
    bool is_saturated = false;
    bool has_hidden_work = false;
    bool has_much_background = false;
    bool is_go = false;
    double speed_with_helpers = 1;
    Margin margin = {};
};

// `pool` is the number of threads that can work at once.
Model make_model(const Demand& demand, const Host& host, std::uint32_t pool);

} // namespace ts
