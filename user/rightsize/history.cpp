#include "rightsize/history.hpp"

#include "base/units.hpp"
#include "domain/limit.hpp"
#include "domain/runtime_rules.hpp"
#include "predict/goal.hpp"

namespace ts::rightsize {
namespace {

using namespace std::chrono_literals;
using sizing::ladder;

// The range of an estimate covers a demand that is larger or smaller by this factor.
constexpr double margin = 1.15;
// From this share of time stalled, the peaks were mostly estimated and not seen. The range is then
// wider by that factor.
constexpr double heavy_share = 0.01;
constexpr double heavy_widening = 1.1;
constexpr double max_correction = 2;
constexpr double min_hidden_share = 0.01;
// A limit hurts a start-up that it delays by more than this.
constexpr double max_startup_delay_seconds = 1;

// The same tolerance holds for the tests against the kernel.
bool is_close(double shadow_share, double measured_share) {
    return std::abs(shadow_share - measured_share) <= std::max(0.25 * measured_share, 0.005);
}

// Threads that a higher limit adds would use the quota up faster than those that were measured. Go
// cannot exceed a limit that is as large as its number of threads.
std::int64_t with_room_for_threads(const Workload& workload, std::int64_t millicores) {
    const LanguageRuntime* runtime = following_runtime(workload.identity);
    if (runtime == nullptr || runtime->kind != "go")
        return millicores;
    const Limit limit{quota_for(millicores, default_period), default_period, {}};
    const std::uint32_t threads = threads_under(*runtime, limit, workload.cgroup_version);
    return threads > runtime->threads ? std::max(millicores, std::int64_t{1000} * threads)
                                      : millicores;
}

// `correction` is how many times more CPU the workload needs than the curve says.
Estimate estimate_for(const Workload& workload, const StallCurve& curve, std::int64_t millicores,
                      double correction) {
    const double cores = static_cast<double>(millicores) / 1000 / correction;
    const bool is_heavy = workload.worst && workload.worst->share >= heavy_share;
    const double spread = is_heavy ? margin * heavy_widening : margin;
    Limit limit = workload.limit;
    limit.quota = quota_for(millicores, limit.period);
    return {limit, curve.at(cores), {curve.at(cores * spread), curve.at(cores / spread)}};
}

Estimate smallest_limit(const Workload& workload, const StallCurve& curve, const Goal& goal,
                        std::int64_t min, double correction) {
    const auto lowest_step = static_cast<std::int64_t>(1000 * ladder.front());
    const double enough =
        std::max(curve.peak_cores, ladder.back()) * margin * heavy_widening * correction;
    std::int64_t millicores = round_limit_up(std::max(min, lowest_step));
    while (static_cast<double>(millicores) < 1000 * enough &&
           !goal.allows_stalled_share(
               estimate_for(workload, curve, millicores, correction).range.high))
        millicores = round_limit_up(millicores + 1);
    return estimate_for(workload, curve, with_room_for_threads(workload, millicores), correction);
}

// A workload can stall more than its shadow limits do, for example if its threads strand quota on
// many CPUs. It then behaves as if its limit were lower.
double correction_for(const StallCurve& curve, double cores, double measured_share) {
    double correction = 1;
    // A few stalls in an hour are chance, and say nothing about the curve.
    constexpr double min_share = 0.0005;
    while (correction < max_correction && curve.at(cores / correction) + min_share < measured_share)
        correction *= 1.02;
    return correction;
}

} // namespace

void StallCurve::keep_worst(const StallCurve& other) {
    for (std::size_t step = 0; step < ladder.size(); ++step)
        shares[step] = std::max(shares[step], other.shares[step]);
    peak_cores = std::max(peak_cores, other.peak_cores);
}

// Between two steps, the share falls about exponentially. It reaches 0 at the peak of the demand.
double StallCurve::at(double cores) const {
    const auto above =
        static_cast<std::size_t>(std::ranges::upper_bound(ladder, cores) - ladder.begin());
    if (above == 0)
        return shares.front() > 0 || cores < peak_cores ? 1 : 0;
    const double low = ladder[above - 1];
    const double at_low = shares[above - 1];
    if (above < ladder.size() && shares[above] > 0 && at_low > 0)
        return at_low * std::pow(shares[above] / at_low, (cores - low) / (ladder[above] - low));
    const double next = above < ladder.size() ? ladder[above] : std::max(peak_cores, 2 * low);
    const double high =
        peak_cores > low && (peak_cores < next || above == ladder.size()) ? peak_cores : next;
    return at_low * std::max(0.0, (high - cores) / (high - low));
}

void History::add_stalls(const Hour& hour) {
    if (hour.stalled_share && (!worst_ || *hour.stalled_share > worst_->share))
        worst_ = {*hour.stalled_share, hour.worst_replica, hour.start};
    serious_share_ = std::max(serious_share_, hour.serious_share);
}

void History::add_incomplete(const Hour& hour) {
    add_stalls(hour);
    is_complete_ = false;
}

void History::add(const Hour& hour) {
    const Duration covered = std::min(hour.length, scaled(1s, hour.observed_seconds));
    covered_ += covered;
    observed_seconds_ += hour.observed_seconds;
    cpu_seconds_ += hour.cpu_seconds;
    busiest_cores_ = std::max(busiest_cores_, hour.busiest_cores);
    if (hour.startup && hour.startup->cpu_seconds >= (startup_ ? startup_->cpu_seconds : 0))
        startup_ = hour.startup;
    add_stalls(hour);

    const StallCurve curve{hour.shadow_shares, hour.peak_cores};
    // In the hour of a change, even a few seconds under the earlier limit would spoil the curve.
    const bool has_both_limits = hour.has_other_limit && hour.stalled_share;
    const bool is_hidden = hour.hidden_share > (has_both_limits ? 0 : min_hidden_share);
    if (!hour.has_other_limit || (is_hidden && hour.stalled_share > min_hidden_share)) {
        covered_with_todays_limit_ += covered;
        hides_demand_ |= is_hidden;
        with_todays_limit_.keep_worst(curve);
    } else if (!is_hidden) {
        with_other_limits_.keep_worst(curve);
    } else {
        was_hidden_by_other_limit_ = true;
    }
}

void History::conclude(Workload& workload, const Goal& goal, Duration min_data) const {
    workload.covered = covered_;
    workload.observed = scaled(1s, observed_seconds_);
    workload.is_complete = is_complete_;
    workload.mean_cores = cpu_seconds_ / std::max(observed_seconds_, 1e-9);
    workload.busiest_cores = busiest_cores_;
    workload.worst = worst_;
    workload.startup = startup_;
    workload.hides_demand = hides_demand_;
    workload.hid_demand_earlier = was_hidden_by_other_limit_;

    StallCurve curve = with_todays_limit_;
    curve.keep_worst(with_other_limits_);
    // The hours in which an earlier limit hid the demand are left out, because they are mostly a
    // guess. They were the busy ones, so today's limit needs enough data of its own.
    if (was_hidden_by_other_limit_ && covered_with_todays_limit_ < min_data)
        workload.covered = covered_with_todays_limit_;
    workload.peak_cores = curve.peak_cores;
    judge(workload, goal, curve);
    if (observed_seconds_ <= 0 && workload.fix == Fix::keep) {
        workload.fix = Fix::trace_again;
        workload.smallest.reset();
    }
}

void History::judge(Workload& workload, const Goal& goal, const StallCurve& curve) const {
    const std::optional<std::int64_t> today = millicores_in(workload.limit);
    const double cores = allowed_cpus(workload.limit);
    const double measured = goal.is_default() ? serious_share_ : worst_ ? worst_->share : 0;
    const bool has_stalled = !goal.allows_stalled_share(measured);
    if (has_stalled && !today) {
        workload.is_stalled_from_above = true;
        return;
    }
    const bool is_like_ladder =
        !today || (workload.limit.period == default_period && workload.limit.burst == Duration());
    // The busy hours may not have come since the limit was changed.
    const bool will_stall = today && is_like_ladder &&
                            !goal.allows_stalled_share(with_other_limits_.at(cores * margin));
    const double correction = today && worst_ ? correction_for(curve, cores, worst_->share) : 1;
    // If the curve cannot explain the stalls, it says nothing about what is enough.
    const bool is_explained = correction < max_correction;
    if (today && (has_stalled || will_stall)) {
        workload.fix = Fix::raise_limit;
        workload.smallest = smallest_limit(workload, curve, goal,
                                           is_explained ? *today + 1 : 2 * *today, correction);
        workload.is_checked = has_stalled && is_like_ladder && !hides_demand_ && is_complete_ &&
                              is_close(with_todays_limit_.at(cores), measured);
        return;
    }
    if (is_like_ladder && is_explained)
        workload.smallest = smallest_limit(workload, curve, goal, 0, correction);
    if (today && startup_ &&
        startup_->seconds_under(cores) - startup_->seconds_under(INFINITY) >
            max_startup_delay_seconds) {
        workload.fix = Fix::raise_startup_limit;
        const auto millicores = static_cast<std::int64_t>(1000 * startup_->cores * margin);
        workload.for_startup = estimate_for(workload, curve, round_limit_up(millicores), 1);
    }
}

} // namespace ts::rightsize
