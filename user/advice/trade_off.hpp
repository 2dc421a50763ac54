// How the time stalled and the latency depend on the limit, around the limits that matter.
#pragma once

#include "predict/forecast.hpp"

namespace ts {

class Predictor;
struct Recommendation;

struct TradeOff {
    struct Point {
        std::int64_t millicores = 0;
        Ranges likely; // Both ends of each range are the likely result.
        Ranges range;
    };

    std::optional<PhaseKind> phase; // If this is set, the figures cover only that phase.
    std::vector<Point> points;      // The lowest limit comes first.
    std::optional<std::int64_t> recommended;
};

// Predicts a few limits, among them today's and the recommended one. Returns nothing unless the
// recommendation comes from a replay and compares limits.
std::optional<TradeOff> trade_off_for(const Recommendation& recommendation,
                                      const Predictor& predictor);

} // namespace ts
