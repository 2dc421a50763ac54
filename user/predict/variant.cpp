#include "predict/variant.hpp"

#include "base/units.hpp"
#include "domain/limit.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;
using enum Assumption;

// Threads that run together slow each other down, so another number needs another amount of CPU
// time. The range allows for this share.
constexpr double margin_for_threads = 0.2;
// A start-up does not do quite the same work each time.
constexpr double margin_for_fixed_work = 0.08;
// The range reaches at least these factors above and below the likely result.
constexpr double stall_uncertainty = 1.25;
constexpr double latency_uncertainty = 1.35;
constexpr double finish_uncertainty = 1.18;
// Without requests, the order in which work is served is unknown too.
constexpr double unknown_disorder = 0.4;

// The factor covers the error that the replay of the recorded settings had, and what the
// simulator's own simplifications can add.
double factor_for(const Variant& variant, double replay_error, double uncertainty) {
    const double widening = variant.is_model_error ? uncertainty : 1;
    return variant.side > 0   ? std::max(replay_error, 1.0) * widening
           : variant.side < 0 ? std::min(replay_error, 1.0) / widening
                              : 1;
}

// A backlog smooths the peaks, and what it hid matters more the further the limit is raised.
double hidden_peaks(const GroupSummary& recorded, const Limit& before, const Limit& after) {
    if (!before.quota || !after.quota)
        return 1;
    const double raise = std::clamp(allowed_cpus(after) / allowed_cpus(before), 1.0, 2.0);
    return std::pow(raise, 0.7 * std::min(2 * recorded.stats.throttled_share(), 1.0));
}

// The calibration is for the recorded quota. It says less about a quota that is far from that.
double calibrated_work(const Calibration& calibration, const Limit& before, const Limit& after) {
    const double change = ratio(before.quota.value_or(1h), after.quota.value_or(1h));
    return 1 + (calibration.work_scale - 1) * std::pow(std::min(change, 1 / change), 2);
}

// Go's spare threads look for work and help the garbage collector. Half as many threads used 18%
// less CPU time in the runs of docs/predictions-checked.md.
double work_of_go_threads(const Setting& before, const Setting& after) {
    const double change = static_cast<double>(after.threads) / before.threads;
    return std::clamp(std::pow(change, 0.28), 1 - margin_for_threads, 1 + margin_for_threads);
}

} // namespace

// The times of requests do not depend on the recorded refills, so each phase of the refills is as
// likely as the recorded one. The times of wake-ups do depend on them.
std::vector<Variant> variants_of(const Model& model, int side) {
    if (side == 0 && !model.uses_requests)
        return {{likely}};
    if (side == 0)
        return {{likely, 0, 0}, {likely, 0, 1.0 / 3}, {likely, 0, 2.0 / 3}};
    const Assumption extreme = side > 0 ? at_once : even;
    std::vector<Variant> list{{extreme, side, 0},
                              {extreme, side, 0.5},
                              {likely, side, 0.25},
                              {likely, side, 0.75},
                              {likely, side, 0, true}};
    if (std::ranges::any_of(model.parts,
                            [](const Part& part) { return part.jobs.contains(clients_wait); }))
        list.insert(list.end(), {{clients_wait, side, 0}, {extreme, side, 0, true}});
    if (side > 0 && model.speed_with_helpers > 1)
        list.push_back({likely, side, 0, false, true});
    return list;
}

Adjustments adjustments_for(const Variant& variant, const Model& model, const Part& part,
                            const Calibration& calibration, const GroupSummary& recorded,
                            const Setting& before, const Setting& after) {
    const bool is_fixed = has_fixed_work(part.phase);
    const bool is_high = variant.side > 0;
    const bool changes_threads = after.threads != before.threads;
    double margin = is_fixed ? margin_for_fixed_work : model.margin.under(after.limit);
    if (changes_threads && (after.threads > before.threads) == is_high)
        margin += margin_for_threads;

    Adjustments result;
    result.work = (is_fixed ? 1 : calibrated_work(calibration, before.limit, after.limit)) *
                  (variant.is_model_error ? 1 : 1 + variant.side * margin);
    // A faster pool is the same as less work under a smaller quota.
    if (variant.has_helpers && !is_fixed) {
        result.quota = 1 / model.speed_with_helpers;
        result.work *= result.quota;
    }
    if (model.is_go && (variant.side == 0 || variant.is_model_error))
        result.work *= work_of_go_threads(before, after);
    result.stalled = factor_for(
        variant, calibration.stall_error,
        stall_uncertainty * (is_high ? hidden_peaks(recorded, before.limit, after.limit) : 1));
    result.latency = factor_for(variant, calibration.latency_error, latency_uncertainty);
    result.time_to_finish = factor_for(variant, 1, finish_uncertainty);
    if (!part.jobs_under(variant.assumption).are_requests)
        result.disorder = is_high ? unknown_disorder : 0;
    else if (variant.side >= 0 || variant.is_model_error)
        result.disorder = calibration.disorder;
    else // A shorter queue, or other threads, may be served more in order.
        result.disorder = changes_threads ? 0 : calibration.disorder / 2;
    return result;
}

} // namespace ts
