#include "capture/stacks/sample_interval.hpp"

#include "base/units.hpp"
#include "domain/limit.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

// If sample n has nearly the same phase as sample 0, the samples after it repeat the phases that
// were already seen. The result is 0 if one has exactly the same, and at best about 0.38.
double evenness(Duration interval, Duration cycle) {
    constexpr int samples = 1000;
    const double step = ratio(interval, cycle);
    double worst = 1;
    // The first samples of a long cycle are close together with any interval.
    for (int n = std::max(1, static_cast<int>(0.5 / step)); n <= samples; ++n)
        worst = std::min(worst, n * std::abs(n * step - std::round(n * step)));
    return worst;
}

} // namespace

Duration choose_sample_interval(unsigned rate, Duration tick) {
    constexpr int steps = 300;
    const Duration asked = Duration(1s) / rate;
    Duration best = asked;
    double best_evenness = 0;
    for (int step = -steps; step <= steps; ++step) {
        const Duration interval = scaled(asked, 1 + 0.03 * step / (steps + 0.618));
        const double least = std::min({evenness(interval, std::max<Duration>(tick, 1ms)),
                                       evenness(interval, default_period), evenness(interval, 1s)});
        if (least > best_evenness) {
            best = interval;
            best_evenness = least;
        }
    }
    return best;
}

} // namespace ts
