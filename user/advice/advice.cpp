#include "advice/advice.hpp"

#include "base/units.hpp"
#include "domain/cgroup_path.hpp"

namespace ts {
namespace {

using enum step::Simple;

// Returns whether the evidence for a verdict is calculated from the quota.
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
    Advisor(const GroupSummary& group, const Summary& summary, bool is_replayed)
        : is_replayed_(is_replayed), group_(group), summary_(summary), stats_(group.stats),
          limit_(group.info.limit), quota_(limit_.quota.value_or(Duration())),
          waits_(group.stats.attribution.total) {}

    Advice run() {
        advice_.verdict = verdict_of(group_, summary_.complete());
        advice_.is_in_pod = !group_.info.identity.label("pod_uid").empty();
        if (advice_.verdict == Verdict::unknown && is_hidden_by_sandbox(group_)) {
            hidden_by_sandbox();
        } else if (depends_on_quota(advice_.verdict) &&
                   (!limit_.quota || group_.had_other_limits())) {
            advice_.cause = cause::LimitChanged{stats_.stalls.lengths.count(), stats_.stalls.total};
            point_to_report();
        } else {
            advise_on_verdict();
        }
        return std::move(advice_);
    }

private:
    void recommend(Step step) { advice_.steps.push_back(std::move(step)); }
    void point_to_report() {
        if (!is_replayed_)
            recommend(is_hidden_by_sandbox(group_) ? look_inside_sandbox : run_report);
    }

    [[nodiscard]] double share_of_limit() const { return ratio(stats_.usage, stats_.allowance); }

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
        if (stats_.hidden_by_scheduler) {
            advice_.cause = cause::HiddenByScheduler{stats_.stalls.total};
            return recommend(ask_scheduler);
        }
        advice_.cause =
            cause::TooLittleData{group_.observed < threshold::min_periods * limit_.period,
                                 group_.observed, stats_.stalls.lengths.count()};
        recommend(trace_again);
    }

    void hidden_by_sandbox() {
        advice_.cause = cause::HiddenBySandbox{group_.info.sandbox, stats_.stalls.total};
        if (group_.info.sandbox == Sandbox::kata)
            return recommend(look_inside_sandbox);
        const std::string& path = group_.info.identity.path;
        for (const GroupSummary& other : summary_.groups) {
            if (other.info.sandbox != Sandbox::none && &other != &group_ &&
                is_within(path, other.info.identity.path))
                return recommend(step::SeePod{other.info.identity.name});
        }
    }

    void contended() {
        const bool own_threads = mostly_waits_for_own_threads(stats_);
        advice_.cause = cause::Contended{
            waits_.run_queue_wait, stats_.usage,        waits_.stalled + waits_.other_limit_wait,
            own_threads,           stats_.max_runnable, summary_.host.cpus};
        if (own_threads) {
            recommend(add_cpus);
        } else {
            recommend(raise_cpu_weight);
            recommend(move_to_idle_node);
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
        advice_.cause = cause::Starved{stats_.starved_periods, stats_.stalled_periods, quota_,
                                       summary_.host.slice, stats_.max_runnable};
        point_to_report();
        recommend(use_fewer_cpus);
        recommend(lower_slice);
    }

    void barely_throttled() {
        advice_.cause =
            cause::BarelyThrottled{stats_.stalls.at(99), ratio(stats_.stalls.total, stats_.active)};
        if (!is_replayed_)
            recommend(change_nothing);
    }

    void saturated() {
        advice_.cause =
            cause::Saturated{share_of_limit(), ratio(stats_.stalls.total, group_.observed),
                             is_always_at_limit(stats_), stats_.stalls.total};
        point_to_report();
    }

    void bursty() {
        advice_.cause = cause::Bursty{share_of_limit(),
                                      stats_.peak_cpu.count(),
                                      stats_.peak_cpu.time_at(50),
                                      stats_.peak_delay.time_at(50),
                                      stats_.runnable_at_stall.at(50),
                                      limit_};
        point_to_report();
    }

    bool is_replayed_;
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

Advice advise(const GroupSummary& group, const Summary& summary, bool is_replayed) {
    return Advisor(group, summary, is_replayed).run();
}

} // namespace ts
