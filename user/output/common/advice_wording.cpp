#include "output/common/advice_wording.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/labels.hpp"
#include "output/profile/wording.hpp"

namespace ts {
namespace {

struct CauseText {
    std::string meaning;
    std::vector<std::string> evidence;
};

std::string no_stalls_meaning(bool has_limit) {
    return has_limit ? "its limit caused no stalls" : "it has no limit of its own";
}

CauseText describe(const cause::TooLittleData& cause) {
    return {cause.is_too_short ? "it was traced for too short a time to give a verdict"
                               : "a part of the trace is missing, and could change the verdict",
            {format("It was traced for {}, and had {}.", format_duration(cause.observed),
                    format_count(cause.stalls, "stall"))}};
}

CauseText describe(const cause::HiddenByScheduler& cause) {
    return {
        "the node used another scheduler, whose stalls cannot be seen",
        {format("The kernel's own scheduler stalled it for {}.", format_duration(cause.stalled))}};
}

CauseText describe(const cause::HiddenBySandbox& cause) {
    return {format("it runs in a {} sandbox, whose inside cannot be seen", label_of(cause.sandbox)),
            {cause.sandbox == Sandbox::kata ? format("The node's own kernel stalled it for {}.",
                                                     format_duration(cause.stalled))
                                            : "Its own cgroup used no CPU time."}};
}

CauseText describe(const cause::LimitChanged& cause) {
    return {"it stalled, but its limit changed during the trace",
            {format("It had {}, which took {} in total.", format_count(cause.stalls, "stall"),
                    format_duration(cause.stalled))}};
}

CauseText describe(const cause::Contended& cause) {
    CauseText text{
        "its threads wait longer for a free CPU than they wait for quota",
        {format("Its threads ran for {}. They waited {} for a free CPU, and {} because of a limit.",
                format_duration(cause.cpu_time), format_duration(cause.run_queue_wait),
                format_duration(cause.limit_wait))}};
    if (cause.waits_for_own_threads)
        text.evidence.push_back(format(
            "They mostly wait for each other: up to {} threads were runnable, and the node has {}.",
            cause.max_runnable, format_count(cause.node_cpus, "CPU")));
    return text;
}

CauseText describe(const cause::OtherLimit& cause) {
    return {no_stalls_meaning(cause.has_limit) + ", but another limit throttles it",
            {format("Its threads waited {} because of the limit of a parent or child cgroup.",
                    format_duration(cause.wait))}};
}

CauseText describe(const cause::Idle& cause) {
    return {no_stalls_meaning(cause.has_limit),
            {"It was almost idle, so this says little about how it behaves under load."}};
}

CauseText describe(const cause::WithinLimit& cause) {
    return {no_stalls_meaning(true),
            {format("In its busiest period, it used {}m of its limit of {}.", cause.busiest_period,
                    format_limit_size(cause.limit))}};
}

CauseText describe(const cause::NoLimit& cause) {
    return {no_stalls_meaning(false),
            {format("In each 100 ms in which it ran, it used {}m at the median, {}m at p99 and {}m "
                    "at most.",
                    cause.p50, cause.p99, cause.max)}};
}

CauseText describe(const cause::Starved& cause) {
    return {"it stalls on some CPUs while other CPUs hold quota that they do not use",
            {format("In {} of {} with a stall, it used less than three quarters of its quota.",
                    cause.starved_periods, format_count(cause.stalled_periods, "period")),
             format("Each CPU takes quota in slices of {}. The quota is only {:.3g} slices, and up "
                    "to {} needed one.",
                    format_duration(cause.slice), ratio(cause.quota, cause.slice),
                    format_count(cause.max_runnable, "thread"))}};
}

CauseText describe(const cause::BarelyThrottled& cause) {
    return {"it reaches its limit, but the stalls are too short to matter",
            {format("99% of its stalls last {} or less. It was stalled for {} of the time in which "
                    "it was active.",
                    format_duration(cause.stall_p99), format_percent(cause.share_of_active_time))}};
}

CauseText describe(const cause::Saturated& cause) {
    if (!cause.is_always)
        return {"for a part of the trace, it needs more CPU than its limit allows in every period",
                {format("It was stalled for {}, mostly in that part. Its average of {:.0f}% of the "
                        "limit hides this.",
                        format_duration(cause.stalled), 100 * cause.share_of_limit)}};
    return {"it needs more CPU than its limit allows, all the time",
            {format("It used {:.0f}% of its limit, and was stalled for {} of the time.",
                    100 * cause.share_of_limit, format_percent(cause.stalled_share))}};
}

CauseText describe(const cause::Bursty& cause) {
    const Duration quota = cause.limit.quota.value_or(Duration());
    CauseText text{format("on average it uses {:.0f}% of its limit, but at times it needs more",
                          100 * cause.share_of_limit),
                   {}};
    if (cause.peaks > 0)
        text.evidence.push_back(format(
            "Its stalls came in {} of load. At the median, a peak needed {} of CPU time, and "
            "stalls delayed it by {}, because the quota is only {} per period.",
            format_count(cause.peaks, "peak"), format_duration(cause.peak_cpu),
            format_duration(cause.peak_stalled), format_duration(quota)));
    text.evidence.push_back(
        format("When a typical stall began, {} {} runnable, but the limit allows {}.",
               format_count(cause.runnable_at_stall, "thread"),
               cause.runnable_at_stall == 1 ? "was" : "were",
               format_cpus(ratio(quota, cause.limit.period))));
    return text;
}

// StepWording turns each kind of step into a sentence.
struct StepWording {
    bool is_in_pod;

    [[nodiscard]] const char* weight() const { return is_in_pod ? "CPU request" : "CPU weight"; }

    std::string operator()(step::Simple step) const {
        using enum step::Simple;
        switch (step) {
        case trace_again:
            return "Trace it again for at least a few seconds, while it is under load.";
        case run_report:
            return "For a recommendation, run throttlescope report on one trace of it. If the "
                   "trace is very long, add --from and --to.";
        case look_inside_sandbox:
            return "To see whether it is throttled inside the sandbox, read nr_throttled in "
                   "/sys/fs/cgroup/cpu.stat from inside the container.";
        case ask_scheduler:
            return "Look at the statistics of that scheduler, or trace it again on a node that "
                   "does not use it.";
        case change_nothing:
            return "Change nothing. The limit is about right, even if many periods are throttled.";
        case add_cpus:
            return "Give it more CPUs (a wider cpuset or a bigger node), or run fewer threads at "
                   "once.";
        case raise_cpu_weight:
            return format(
                "Raise its {}, which sets its share of a busy CPU. Its neighbours then get less.",
                weight());
        case move_to_idle_node:
            return "Or move it, or its noisy neighbours, to a node with idle CPUs.";
        case use_fewer_cpus:
            return "Or run it on fewer CPUs (a narrower cpuset). Parallel work then takes longer.";
        case lower_slice:
            return "Or lower kernel.sched_cfs_bandwidth_slice_us. The kernel then does more "
                   "locking, for the whole node.";
        }
        return {};
    }

    std::string operator()(const step::SeeGroup& step) const {
        return format("See {}. Its limit causes the stalls.", printable(step.name));
    }

    std::string operator()(const step::SeePod& step) const {
        return format("See {}, which has the work of the whole sandbox.", printable(step.name));
    }
};

} // namespace

AdviceText explain(const GroupSummary& group, const Summary& summary,
                   const Assessment* assessment) {
    std::optional<RecommendationText> recommendation =
        assessment != nullptr ? recommendation_text(*assessment, summary.host) : std::nullopt;
    const Advice advice = advise(group, summary, recommendation.has_value());
    CauseText cause = std::visit([](const auto& one) { return describe(one); }, advice.cause);
    AdviceText text{verdict_info(advice.verdict), std::move(cause.meaning),
                    std::move(cause.evidence),
                    std::move(recommendation).value_or(RecommendationText())};
    if (group.profile)
        std::ranges::copy(difference_sentences(*group.profile), std::back_inserter(text.evidence));
    for (const Step& step : advice.steps)
        text.recommendation.steps.push_back({std::visit(StepWording{advice.is_in_pod}, step)});
    auto& steps = text.recommendation.steps;
    if (group.profile && !steps.empty() &&
        (advice.verdict == Verdict::bursty || advice.verdict == Verdict::saturated)) {
        if (const auto sentence = less_work_sentence(*group.profile))
            steps.insert(steps.begin() + 1, {*sentence});
    }
    return text;
}

} // namespace ts
