#include "output/common/advice_wording.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/cgroup_path.hpp"
#include "output/common/labels.hpp"
#include "output/text/style.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

// To two figures, upwards, as a person would write it.
std::uint64_t round_up(std::uint64_t value) {
    std::uint64_t step = 10;
    while (value > 100 * step)
        step *= 10;
    return (value + step - 1) / step * step;
}

class Explainer {
public:
    Explainer(const GroupSummary& group, const Summary& summary)
        : group_(group), summary_(summary), figures_(group.stats), limit_(group.info.limit),
          waits_(group.stats.attribution.total),
          in_pod_(!group.info.identity.label("pod_uid").empty()) {}

    Explanation explain() {
        result_.verdict = verdict_of(group_, summary_.complete());
        if ((!limit_.quota || figures_.limit_changed) && result_.verdict > Verdict::healthy)
            changed();
        else
            explain_verdict();
        return std::move(result_);
    }

private:
    template <typename... Arguments>
    void show(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
        result_.evidence.push_back(ts::format(pattern, std::forward<Arguments>(arguments)...));
    }
    template <typename... Arguments>
    void advise(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
        result_.advice.push_back(ts::format(pattern, std::forward<Arguments>(arguments)...));
    }

    [[nodiscard]] Duration quota() const { return limit_.quota.value_or(Duration()); }
    [[nodiscard]] double quota_cpus() const { return ratio(quota(), limit_.period); }
    [[nodiscard]] std::string use_of_limit() const {
        return format("{:.0f}%", 100 * ratio(figures_.usage, figures_.allowance));
    }
    // No more can run than there are threads, or CPUs.
    [[nodiscard]] std::uint64_t most_at_once() const {
        const std::uint64_t threads = std::max<std::uint64_t>(figures_.max_runnable, 1);
        return summary_.host.cpus > 0 ? std::min<std::uint64_t>(threads, summary_.host.cpus)
                                      : threads;
    }

    void explain_verdict() {
        switch (result_.verdict) {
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
        const bool too_short = group_.observed < threshold::min_periods * limit_.period;
        result_.meaning = too_short
                              ? "it was seen for too short a time to tell"
                              : "the part of the trace that is missing could change the answer";
        show("It was seen for {}, with {}.", format_duration(group_.observed),
             format_count(figures_.stalls.lengths.count(), "stall"));
        advise("Trace it again, for some seconds at least, while it is under load.");
    }

    void contended() {
        result_.meaning = "its threads wait for a CPU more than for quota";
        show("They were queued for {} to run for {}, and held by a limit for {}.",
             format_duration(waits_.run_queue_wait), format_duration(figures_.usage),
             format_duration(waits_.stalled + waits_.other_limit_wait));
        Duration behind_others{};
        for (const auto& [id, neighbour] : figures_.attribution.neighbours.entries())
            behind_others += neighbour.times.run_queue_wait;
        if (behind_others * 4 < waits_.run_queue_wait && figures_.max_runnable > 1) {
            show("They mostly wait for each other: up to {} were runnable, and the node has {}.",
                 figures_.max_runnable, format_count(summary_.host.cpus, "CPU"));
            advise("Give it more CPUs (a wider cpuset or a bigger node), or run fewer threads at "
                   "once.");
            advise("Will not help: a higher limit or request.");
            return;
        }
        advise("Raise its {}, which sets its share of a busy CPU. That share is taken from its "
               "neighbours.",
               in_pod_ ? "request" : "weight (cpu.weight)");
        advise("Or move it, or them, to a node with idle CPUs.");
        advise("Will not help: a higher limit.");
    }

    void healthy() {
        result_.meaning = limit_.quota ? "its limit stalled nothing" : "it has no limit of its own";
        if (waits_.other_limit_wait > Duration())
            return held_by_another();
        if (figures_.rates.count() == 0)
            return show("It was all but idle, so this says little about how it does under load.");
        if (limit_.quota)
            return show("Its busiest period used {}m, of {}.", figures_.rates.max(),
                        format_millicores(quota(), limit_.period));
        show("In each 100 ms that it ran, it used {}m at the median, {}m at p99 and {}m at most.",
             figures_.rates.at(50), figures_.rates.at(99), figures_.rates.max());
        // A burst that straddled two readings was up to twice what either shows.
        advise("A limit of {}m would be safe for this load. One below {}m would have stalled it.",
               round_up(
                   std::min<std::uint64_t>(2 * figures_.rates.max(),
                                           std::uint64_t{1000} * std::max(summary_.host.cpus, 1U)) +
                   100),
               figures_.rates.max());
    }

    void held_by_another() {
        result_.meaning += ", but another limit holds it back";
        show("Its threads waited {} for a limit above or below it.",
             format_duration(waits_.other_limit_wait));
        const std::string& path = group_.info.identity.path;
        for (const GroupSummary& other : summary_.groups) {
            const std::string& its = other.info.identity.path;
            if (other.stats.stalls.lengths.count() > 0 &&
                (is_within(path, its) || is_within(its, path)))
                return advise("See {}, whose limit is the one that stalls.",
                              printable(other.info.identity.name));
        }
    }

    // Figures of one limit would be held against another.
    void changed() {
        result_.meaning = "it stalled, but not all under the limit that it has now";
        show("It had {}, {} in all.", format_count(figures_.stalls.lengths.count(), "stall"),
             format_duration(figures_.stalls.total));
        advise("For advice, choose one limit's time with --from and --to. events --type limit "
               "lists them.");
    }

    void starved() {
        result_.meaning = "it stalls with quota unspent, which lies stranded on other CPUs";
        show("{} of {} used under three quarters of the budget.", figures_.starved_periods,
             format_count(figures_.stalled_periods, "stalled period"));
        show("The quota is {:.3g} times a slice of {}, and up to {} wanted one.",
             ratio(quota(), summary_.host.slice), format_duration(summary_.host.slice),
             format_count(figures_.max_runnable, "thread"));
        advise("Raise the limit to {}m, so that each CPU in use can hold a slice. It may then use "
               "that much.",
               round_up(millicores_of(
                   std::max(2 * quota(),
                            summary_.host.slice * static_cast<Duration::rep>(most_at_once())),
                   limit_.period)));
        advise("Or run it on fewer CPUs (cpuset), which makes parallel work slower.");
        advise("Or lower kernel.sched_cfs_bandwidth_slice_us, at the cost of more locking for the "
               "whole node.");
        will_not_help();
    }

    void barely_throttled() {
        result_.meaning = "it touches its limit, and that costs next to nothing";
        show("Stalls last {} at p99, and took {} of the time in which it was active.",
             format_duration(figures_.stalls.at(99)),
             format_percent(ratio(figures_.stalls.total, figures_.active)));
        advise("Change nothing: the limit is about right, whatever the share of throttled periods "
               "says.");
        advise("If milliseconds matter, a limit of {}m should end them.",
               round_up(millicores_of(scaled(quota(), 1.15), limit_.period)));
    }

    void saturated() {
        result_.meaning = "it wants more CPU than its limit, all the time";
        show("It used {} of its limit, and was stalled {} of the time.", use_of_limit(),
             format_percent(ratio(figures_.stalls.total, group_.observed)));
        const std::uint64_t pace = std::min(
            1000 * most_at_once(),
            millicores_of(figures_.usage,
                          std::max<Duration>(group_.observed - figures_.stalls.total, 1ms)));
        advise("Raise the limit, up to {}m: it runs that fast while it may. Its full demand is "
               "hidden.",
               round_up(std::max(pace, millicores_of(scaled(quota(), 1.1), limit_.period))));
        advise("Or remove the limit, and let its {} guard the neighbours. It may then take any "
               "idle CPU.",
               in_pod_ ? "request" : "weight");
        advise("Or give it less work. More replicas do help here.");
        advise("Will not help: a bigger node, a higher request, burst, a shorter period or fewer "
               "threads.");
    }

    void bursty() {
        result_.meaning =
            format("it uses only {} of its limit, but spends it too fast", use_of_limit());
        const Duration episode = figures_.episode_cpu.time_at(90);
        if (figures_.episode_cpu.count() > 0)
            show("{} of about {} of CPU met a quota of {}, and each was held up by about {}.",
                 format_count(figures_.episode_cpu.count(), "spike"),
                 format_duration(figures_.episode_cpu.time_at(50)), format_duration(quota()),
                 format_duration(figures_.episode_delay.time_at(50)));
        show("{} runnable as a stall began, and the quota feeds {:.3g}.",
             format_count(figures_.runnable_at_stall.at(50), "thread"), quota_cpus());

        // No burst or thread count helps with a spike that lasts this many periods.
        constexpr int longest_spike = 10;
        if (episode > longest_spike * quota()) {
            advise("While a spike lasts it is saturated: raise the limit, remove it, or spread the "
                   "work.");
            return advise(
                "Will not help: a bigger node, a higher request, burst or a shorter period.");
        }
        advise_on_threads();
        if (episode > quota() + limit_.burst && episode <= 2 * quota())
            advise(
                "Allow a burst of {} (cpu.max.burst, from Linux 5.14{}). The average stays capped.",
                format_duration(std::min<Duration>(
                    quota(),
                    std::chrono::ceil<std::chrono::milliseconds>(scaled(episode, 1.1) - quota()))),
                in_pod_ ? "; not in the pod spec" : "");
        const std::uint64_t enough =
            round_up(std::max(millicores_of(scaled(quota(), 1.1), limit_.period),
                              std::min(millicores_of(scaled(episode, 1.1), limit_.period),
                                       1000 * most_at_once() + 100)));
        advise("Raise the limit to {}m, or remove it. It may then use that much{}.", enough,
               group_.info.identity.label("qos") == "Guaranteed" ? ", and is Guaranteed no more"
                                                                 : "");
        if (limit_.period > 20ms)
            advise("A 10 ms period{} shortens each stall, but not the total delay.",
                   in_pod_ ? ", which a kubelet sets for all its pods," : "");
        if (in_pod_)
            advise("Exclusive cores (static CPU manager, whole CPUs) need no quota, and sit idle "
                   "between spikes.");
        will_not_help();
    }

    // Fewer threads end stalls only if the quota can keep one running all the time.
    void advise_on_threads() {
        if (quota_cpus() < 1 ||
            figures_.runnable_at_stall.at(50) <= static_cast<std::uint64_t>(quota_cpus()))
            return;
        const auto fed = static_cast<std::uint32_t>(std::min(quota_cpus(), 1e6));
        for (const LanguageRuntime& runtime : group_.info.identity.runtimes) {
            if (runtime.threads > fed)
                return advise("{0} is {1} and the quota feeds {2:.3g}: set {0}={3}. Spikes then "
                              "queue instead.",
                              pool_setting(runtime), *runtime.threads, quota_cpus(), fed);
        }
        advise("Run {} at once. Spikes then queue instead of stalling, and may take as long.",
               format_count(fed, "thread"));
    }

    void will_not_help() {
        advise("Will not help: a bigger node, a higher request, or an autoscaler, which sees only "
               "the average.");
    }

    const GroupSummary& group_;
    const Summary& summary_;
    const GroupStats& figures_;
    const Limit& limit_;
    const ThreadTimes& waits_;
    bool in_pod_;
    Explanation result_;
};

} // namespace

Explanation explain(const GroupSummary& group, const Summary& summary) {
    return Explainer(group, summary).explain();
}

std::string advice_text(const Explanation& explanation, std::size_t width) {
    std::string text;
    for (const std::string& sentence : explanation.advice)
        text += wrap(sentence, width, sentence.starts_with("Will not") ? "  ✗ " : "  → ");
    return text;
}

std::string_view name_of(Verdict verdict) {
    constexpr std::string_view names[] = {"unknown",  "contended", "healthy", "starved",
                                          "brushing", "saturated", "bursty"};
    return names[static_cast<std::size_t>(verdict)];
}

} // namespace ts
