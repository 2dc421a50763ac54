#include "advice/advice.hpp"

#include "base/units.hpp"
#include "domain/cgroup_path.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;
using enum step::Simple;
using enum step::RaiseLimit::Reason;
using enum CommonFix;

// Rounds up to two significant digits, as a person would write a limit.
std::uint64_t round_up(std::uint64_t value) {
    std::uint64_t step = 10;
    while (value > 100 * step)
        step *= 10;
    return (value + step - 1) / step * step;
}

// Returns whether the advice for a verdict is calculated from the quota.
bool depends_on_quota(Verdict verdict) {
    switch (verdict) {
    case Verdict::unknown:
    case Verdict::contended:
    case Verdict::healthy:
        return false;
    case Verdict::starved:
    case Verdict::barely_throttled:
    case Verdict::saturated:
    case Verdict::bursty:
        break;
    }
    return true;
}

class Advisor {
public:
    Advisor(const GroupSummary& group, const Summary& summary)
        : group_(group), summary_(summary), stats_(group.stats), limit_(group.info.limit),
          quota_(limit_.quota.value_or(Duration())), waits_(group.stats.attribution.total) {}

    Advice run() {
        advice_.verdict = verdict_of(group_, summary_.complete());
        advice_.is_in_pod = !group_.info.identity.label("pod_uid").empty();
        if (depends_on_quota(advice_.verdict) && (!limit_.quota || stats_.limit_changed)) {
            advice_.cause = cause::LimitChanged{stats_.stalls.lengths.count(), stats_.stalls.total};
            recommend(choose_time_range);
        } else {
            advise_on_verdict();
        }
        return std::move(advice_);
    }

private:
    void recommend(Recommendation step) { advice_.recommendations.push_back(std::move(step)); }

    [[nodiscard]] double allowed_cpus() const { return ratio(quota_, limit_.period); }
    [[nodiscard]] double share_of_limit() const { return ratio(stats_.usage, stats_.allowance); }
    [[nodiscard]] std::uint64_t limit_for(Duration quota) const {
        return millicores_of(quota, limit_.period);
    }
    // The number of running threads is bounded by the runnable threads and by the CPUs.
    [[nodiscard]] std::uint64_t max_running() const {
        const std::uint64_t threads = std::max<std::uint64_t>(stats_.max_runnable, 1);
        return summary_.host.cpus > 0 ? std::min<std::uint64_t>(threads, summary_.host.cpus)
                                      : threads;
    }

    void advise_on_verdict() {
        switch (advice_.verdict) {
        case Verdict::unknown:
            return unknown();
        case Verdict::contended:
            return contended();
        case Verdict::healthy:
            return healthy();
        case Verdict::starved:
            return starved();
        case Verdict::barely_throttled:
            return barely_throttled();
        case Verdict::saturated:
            return saturated();
        case Verdict::bursty:
            return bursty();
        }
    }

    void unknown() {
        advice_.cause =
            cause::TooLittleData{group_.observed < threshold::min_periods * limit_.period,
                                 group_.observed, stats_.stalls.lengths.count()};
        recommend(trace_again);
    }

    void contended() {
        const bool own_threads = mostly_waits_for_own_threads(stats_);
        advice_.cause = cause::Contended{
            waits_.run_queue_wait, stats_.usage,        waits_.stalled + waits_.other_limit_wait,
            own_threads,           stats_.max_runnable, summary_.host.cpus};
        if (own_threads) {
            recommend(add_cpus);
            advice_.will_not_help = {higher_limit, higher_cpu_request};
        } else {
            recommend(raise_cpu_weight);
            recommend(move_to_idle_node);
            advice_.will_not_help = {higher_limit};
        }
    }

    void healthy() {
        const Percentiles& rates = stats_.rates;
        if (waits_.other_limit_wait > Duration()) {
            advice_.cause = cause::OtherLimit{limit_.quota.has_value(), waits_.other_limit_wait};
            point_to_stalled_relative();
        } else if (rates.count() == 0) {
            advice_.cause = cause::Idle{limit_.quota.has_value()};
        } else if (limit_.quota) {
            advice_.cause = cause::WithinLimit{rates.max(), limit_};
        } else {
            advice_.cause = cause::NoLimit{rates.at(50), rates.at(99), rates.max()};
            // A burst that spans two readings can be twice as large as either reading shows.
            const std::uint64_t whole_node = std::uint64_t{1000} * std::max(summary_.host.cpus, 1U);
            recommend(
                step::SetLimit{round_up(std::min(2 * rates.max(), whole_node) + 100), rates.max()});
        }
    }

    void point_to_stalled_relative() {
        const std::string& path = group_.info.identity.path;
        for (const GroupSummary& other : summary_.groups) {
            const std::string& other_path = other.info.identity.path;
            if (other.stats.stalls.lengths.count() > 0 &&
                (is_within(path, other_path) || is_within(other_path, path)))
                return recommend(step::SeeGroup{other.info.identity.name});
        }
    }

    void starved() {
        const Duration slice = summary_.host.slice;
        advice_.cause = cause::Starved{stats_.starved_periods, stats_.stalled_periods, quota_,
                                       slice, stats_.max_runnable};
        const Duration slice_per_cpu = slice * static_cast<Duration::rep>(max_running());
        recommend(step::RaiseLimit{round_up(limit_for(std::max(2 * quota_, slice_per_cpu))),
                                   hold_a_slice_per_cpu});
        recommend(use_fewer_cpus);
        recommend(lower_slice);
        advice_.will_not_help = {bigger_node, higher_cpu_request, autoscaler};
    }

    void barely_throttled() {
        advice_.cause =
            cause::BarelyThrottled{stats_.stalls.at(99), ratio(stats_.stalls.total, stats_.active)};
        recommend(change_nothing);
        recommend(step::RaiseLimit{round_up(limit_for(scaled(quota_, 1.15))), end_short_stalls});
    }

    void saturated() {
        advice_.cause =
            cause::Saturated{share_of_limit(), ratio(stats_.stalls.total, group_.observed)};
        const Duration unthrottled = std::max<Duration>(group_.observed - stats_.stalls.total, 1ms);
        const std::uint64_t usage =
            std::min(1000 * max_running(), millicores_of(stats_.usage, unthrottled));
        recommend(step::RaiseLimit{round_up(std::max(usage, limit_for(scaled(quota_, 1.1)))),
                                   match_unthrottled_usage});
        recommend(remove_limit);
        recommend(reduce_work);
        advice_.will_not_help = {bigger_node, higher_cpu_request, burst, shorter_period,
                                 fewer_threads};
    }

    void bursty() {
        advice_.cause = cause::Bursty{share_of_limit(),
                                      stats_.peak_cpu.count(),
                                      stats_.peak_cpu.time_at(50),
                                      stats_.peak_delay.time_at(50),
                                      stats_.runnable_at_stall.at(50),
                                      limit_};

        // Neither burst nor fewer threads help with a peak that needs more quotas than this.
        constexpr int max_quotas_per_peak = 10;
        const Duration peak = stats_.peak_cpu.time_at(90);
        if (peak > max_quotas_per_peak * quota_) {
            recommend(treat_as_saturated);
            advice_.will_not_help = {bigger_node, higher_cpu_request, burst, shorter_period};
            return;
        }

        recommend_fewer_threads();
        const Duration with_margin = scaled(peak, 1.1);
        if (peak > quota_ + limit_.burst && peak <= 2 * quota_)
            recommend(step::AllowBurst{std::min<Duration>(
                quota_, std::chrono::ceil<std::chrono::milliseconds>(with_margin - quota_))});
        const std::uint64_t needed = std::min(limit_for(with_margin), 1000 * max_running() + 100);
        recommend(step::RaiseLimit{round_up(std::max(limit_for(scaled(quota_, 1.1)), needed)),
                                   fit_a_peak, group_.info.identity.label("qos") == "Guaranteed"});
        if (limit_.period > 20ms)
            recommend(shorten_period);
        if (advice_.is_in_pod)
            recommend(use_exclusive_cores);
        advice_.will_not_help = {bigger_node, higher_cpu_request, autoscaler};
    }

    // Fewer threads end the stalls only if the quota can keep one thread running all the time.
    void recommend_fewer_threads() {
        const double cpus = allowed_cpus();
        if (cpus < 1 || stats_.runnable_at_stall.at(50) <= static_cast<std::uint64_t>(cpus))
            return;
        step::ReduceThreads step{static_cast<std::uint32_t>(std::min(cpus, 1e6)), cpus};
        for (const LanguageRuntime& runtime : group_.info.identity.runtimes) {
            if (!step.runtime && runtime.threads > step.threads)
                step.runtime = runtime;
        }
        recommend(std::move(step));
    }

    const GroupSummary& group_;
    const Summary& summary_;
    const GroupStats& stats_;
    const Limit& limit_;
    Duration quota_;
    const ThreadTimes& waits_;
    Advice advice_;
};

} // namespace

bool mostly_waits_for_own_threads(const GroupStats& stats) {
    Duration for_others{};
    for (const auto& [id, neighbour] : stats.attribution.neighbours.entries())
        for_others += neighbour.times.run_queue_wait;
    return for_others * 4 < stats.attribution.total.run_queue_wait && stats.max_runnable > 1;
}

Advice advise(const GroupSummary& group, const Summary& summary) {
    return Advisor(group, summary).run();
}

} // namespace ts
