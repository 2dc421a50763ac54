// A range comes from several replays of one setting. A Variant says how one of them differs from
// the likely case. docs/predicting.md lists the differences.
#pragma once

#include "predict/calibration.hpp"
#include "predict/model/model.hpp"

namespace ts {

struct Variant {
    Assumption assumption = Assumption::likely;
    int side = 0;            // This is -1 for the low end of the range, and 1 for the high end.
    double refill_shift = 0; // This is a share of the period.
    // This keeps the amount of work, and moves the results by what the model can be wrong by.
    bool is_model_error = false;
    // This lets threads outside the pool do a part of the work.
    bool has_helpers = false;
};

// Returns the variants for one end of the range, or for the likely result if `side` is 0.
std::vector<Variant> variants_of(const Model& model, int side);

// These are the factors by which one replay's work and results are multiplied.
struct Adjustments {
    double work = 1;
    double quota = 1;
    double stalled = 1;
    double latency = 1;
    double time_to_finish = 1;
    double disorder = 0; // This is the Scoring's `disorder`, and is not a factor.
};

// `recorded` is the group in the trace, and `after` is the setting that is replayed.
Adjustments adjustments_for(const Variant& variant, const Model& model, const Part& part,
                            const Calibration& calibration, const GroupSummary& recorded,
                            const Setting& before, const Setting& after);

} // namespace ts
