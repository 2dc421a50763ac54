#include "output/sizing/wording.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "domain/limit.hpp"

namespace ts::rightsize {
namespace {

using namespace std::chrono_literals;

std::string cores_text(std::int64_t millicores) {
    return format("{:g} {}", std::round(static_cast<double>(millicores) / 10) / 100,
                  millicores == 1000 ? "core" : "cores");
}

std::string usage_text(double cores) {
    return format("{:.0f}m", 1000 * cores);
}

std::string total_sentence(std::string_view what, const Total& total) {
    if (total.raised + total.lowered == 0)
        return format("The {} stay at {}.", what, cores_text(total.before));
    std::vector<std::string> parts;
    if (total.lowered > 0)
        parts.push_back(format("{} less for some", cores_text(total.lowered)));
    if (total.raised > 0)
        parts.push_back(
            format("{} more for {}", cores_text(total.raised), parts.empty() ? "some" : "others"));
    return format("The {} go from {} to {}{}.", what, cores_text(total.before),
                  cores_text(total.after()),
                  parts.size() == 2 ? format(" ({})", join(parts, ", ")) : "");
}

std::string runtime_name(const LanguageRuntime& runtime) {
    return runtime.kind == "go"    ? "Go's GOMAXPROCS"
           : runtime.kind == "jvm" ? "The JVM's number of processors"
           : runtime.kind == "dotnet"
               ? ".NET's number of processors"
               : format("The number of threads of {}", printable(runtime.kind));
}

// `most` is the highest usage that the limit allows, as a share of the new CPU request.
std::string autoscaler_sentence(const Autoscaler& autoscaler, const AutoscalerChange& change,
                                double most) {
    const auto before = static_cast<double>(change.request_before);
    const auto after = static_cast<double>(std::max<std::int64_t>(change.request_after, 1));
    const double target = autoscaler.utilization * before / after;
    return format("The HPA {} has a target of {:.0f}% of the CPU request, so it will add replicas "
                  "at a usage of {:.0f}m instead of {:.0f}m.{}",
                  quote(autoscaler.name), 100 * autoscaler.utilization,
                  autoscaler.utilization * after, autoscaler.utilization * before,
                  target < most ? format(" A target of {:.0f}% would keep today's behaviour.",
                                         std::max(1.0, 100 * target))
                                : "");
}

void add_startup_notes(std::vector<std::string>& notes, const Sizing& sizing) {
    const Workload& workload = sizing.workload;
    const auto seconds_under = [&](const Limit& limit) {
        const double cores = limit.quota ? allowed_cpus(limit) : INFINITY;
        return format_duration(
            scaled(1s, workload.startup.value_or(sizing::Startup{0, 1}).seconds_under(cores)));
    };
    if (workload.fix == Fix::raise_startup_limit && workload.for_startup) {
        std::string text = "Its limit slows only its start-up";
        if (workload.startup)
            text +=
                format(", which takes about {} and would take {} with {}",
                       seconds_under(workload.limit), seconds_under(workload.for_startup->limit),
                       format_limit_size(workload.for_startup->limit));
        notes.push_back(text + (sizing.fix == Fix::raise_startup_limit
                                    ? "."
                                    : ". The limit stays, because the CPU request of a Guaranteed "
                                      "pod would rise with it."));
    } else if (sizing.is_held_by_startup && workload.smallest) {
        notes.push_back(format(
            "Its load needs a limit of only {}, but its start-up would then take {} instead of {}.",
            format_limit_size(workload.smallest->limit), seconds_under(workload.smallest->limit),
            seconds_under(workload.limit)));
    }
}

std::string lack_of_data(const Workload& workload, const Policy& policy) {
    if (!workload.is_complete)
        return "A part of its data is missing, so nothing is lowered.";
    if (workload.covered < policy.min_data && workload.covered > Duration())
        return format("There is {} of data, and --min-data asks for {} before anything is lowered.",
                      span_text(workload.covered), span_text(policy.min_data));
    return "Its stalls and its demand could not be measured for long enough.";
}

} // namespace

std::string_view title_of(Section section) {
    switch (section) {
    case Section::hurt:
        return "Hurt by its limit";
    case Section::needs_request:
        return "Needs a larger CPU request";
    case Section::give_back:
        return "Can give back";
    case Section::gets_limit:
        return "Gets a limit";
    case Section::leave_alone:
        return "Leave alone";
    case Section::too_little_data:
        return "Too little data";
    }
    return {};
}

std::string amount_text(std::optional<std::int64_t> millicores, std::string_view missing) {
    return millicores ? format("{}m", *millicores) : std::string(missing);
}

std::string span_text(Duration span) {
    const double days = std::round(10 * ratio(span, 24h)) / 10;
    return span == Duration() ? "none"
           : days >= 1        ? format("{:g} {}", days, days == 1 ? "day" : "days")
           : span >= 1h       ? format("{:g} h", std::round(10 * ratio(span, 1h)) / 10)
           : span >= 1min     ? format("{:g} min", std::round(10 * ratio(span, 1min)) / 10)
                              : format_duration(span);
}

std::string introduction_of(const Plan& plan) {
    const std::string source = plan.window
                                   ? format("Prometheus, for the {} before {}",
                                            span_text(*plan.window), format_date_and_time(plan.end))
                                   : format_count(plan.traces, "trace");
    return format("These are the CPU requests and limits for {}, from {}. The goal is {}, for the "
                  "worst replica{}.",
                  format_count(plan.sizings.size(), "container"), source, printable(plan.goal),
                  !plan.window       ? " in its worst trace"
                  : plan.window > 1h ? " in its worst hour"
                                     : "");
}

std::vector<std::string> footnotes_of(const Plan& plan) {
    std::vector<std::string> notes;
    // The sentence gets the number of containers that it is about.
    const auto add = [&](bool (*test)(const Sizing&),
                         fmt::format_string<const std::string&> sentence) {
        if (const auto count = static_cast<std::size_t>(std::ranges::count_if(plan.sizings, test));
            count > 0) {
            const std::string containers = format_count(count, "container");
            notes.push_back(format(sentence, containers));
        }
    };
    add([](const Sizing& one) { return one.lowers_anything() && one.workload.covered < 23h; },
        "Less than a day of data is behind the lower settings of {}. Use them only if that data "
        "covers the busiest time.");
    add(
        [](const Sizing& one) {
            return !one.workload.startup &&
                   (one.fix == Fix::lower_limit || one.fix == Fix::set_limit);
        },
        "No start-up was seen for {} whose limit is lowered or added. Check that a slower start "
        "does not fail a startup or liveness probe.");
    add(
        [](const Sizing& one) {
            return one.sets_request && !one.workload.owner.is_autoscaler_known;
        },
        "HPAs were not checked for {}. A lower CPU request can make an HPA add replicas. To check, "
        "give --workloads a file that has these workloads.");
    add([](const Sizing& one) { return one.request && !one.request_before; },
        "Today's CPU request is unknown for {}, so it is not in the totals. --workloads gives it.");
    add([](const Sizing& one) { return one.workload.has_rough_request(); },
        "For {}, today's CPU request has a ~, because it is worked out from a rounded weight. "
        "--workloads gives the exact one.");
    return notes;
}

std::vector<std::string> total_sentences(const Plan& plan) {
    std::vector<std::string> sentences;
    if (const Total requests = request_total(plan); requests.before + requests.raised > 0)
        sentences.push_back(total_sentence("CPU requests", requests) +
                            (requests.after() < requests.before
                                 ? format(" That frees {} for other pods.",
                                          cores_text(requests.before - requests.after()))
                                 : ""));
    if (const Total limits = limit_total(plan); limits.before > 0)
        sentences.push_back(
            total_sentence("limits", limits) +
            (limits.raised + limits.lowered > 0
                 ? " A limit by itself reserves nothing, so a lower one frees no capacity."
                 : ""));
    return sentences;
}

std::string section_total_text(const Plan& plan, Section section) {
    std::vector<std::string> parts;
    for (const auto& [what, total] : {std::pair("CPU requests", request_total(plan, section)),
                                      std::pair("limits", limit_total(plan, section))}) {
        if (const std::int64_t change = total.after() - total.before; change != 0)
            parts.push_back(
                format("{} {}{}", what, change > 0 ? '+' : '-', cores_text(std::abs(change))));
    }
    return join(parts, ", ");
}

std::vector<std::string> side_effects_of(const Sizing& sizing) {
    const Workload& workload = sizing.workload;
    std::vector<std::string> effects;
    if (!sizing.qos_after.empty())
        effects.push_back(format("The pod's QoS class changes from {} to {}.",
                                 printable(workload.identity.label("qos")), sizing.qos_after));
    else if (sizing.changes_anything() && workload.identity.label("qos") == "Burstable" &&
             sizing.request && sizing.request == millicores_in(sizing.limit) &&
             sizing.request_before != millicores_in(workload.limit))
        effects.emplace_back("The CPU request becomes equal to the limit. If all the pod's other "
                             "requests equal their limits, its QoS class changes to Guaranteed.");
    if (workload.is_guaranteed() && sizing.qos_after.empty() &&
        sizing.request > sizing.request_before)
        effects.emplace_back("The pod is Guaranteed, so its CPU request rises with its limit, and "
                             "that takes capacity.");
    if (const LanguageRuntime* runtime = following_runtime(workload.identity);
        runtime != nullptr && sizing.threads_after)
        effects.push_back(format("{} follows the limit, and changes from {} to {}.",
                                 runtime_name(*runtime), runtime->threads.value_or(0),
                                 *sizing.threads_after));
    if (workload.owner.autoscaler && sizing.autoscaler)
        effects.push_back(autoscaler_sentence(
            *workload.owner.autoscaler, *sizing.autoscaler,
            sizing.limit.quota
                ? 1000 * allowed_cpus(sizing.limit) /
                      static_cast<double>(std::max<std::int64_t>(sizing.request.value_or(0), 1))
                : INFINITY));
    if (workload.owner.has_pod_limit && sizing.changes_anything())
        effects.emplace_back(
            "The pod has a limit of its own in spec.resources, which must change too.");
    return effects;
}

std::vector<std::string> notes_of(const Sizing& sizing, const Plan& plan) {
    const Workload& workload = sizing.workload;
    std::vector<std::string> notes;
    const bool is_hurt = sizing.fix == Fix::raise_limit || sizing.fix == Fix::remove_limit;
    const bool has_stalled = workload.worst && workload.worst->share > 0;
    if (is_hurt && workload.worst && has_stalled &&
        (plan.window > 1h || plan.traces > 1 || workload.replicas > 1))
        notes.push_back(format("The worst stalls were those of {}, from {}.",
                               printable(workload.worst->replica),
                               format_date_and_time(workload.worst->start)));
    if (is_hurt && !has_stalled)
        notes.emplace_back("Its limit is new, and would have stalled it in earlier hours.");
    if (workload.is_stalled_from_above)
        notes.emplace_back(
            "It has no limit of its own. The limit of its pod, or of another cgroup above it, "
            "stalls it. `throttlescope report` shows which.");
    if (sizing.goal != plan.goal)
        notes.push_back(format("Its goal is {}.", printable(sizing.goal)));
    if (workload.hides_demand)
        notes.emplace_back(is_hurt
                               ? "Its limit hides how much work there is, so it may need more or "
                                 "less than this. Run rightsize again after the change."
                               : "Its limit hides how much work there is, so nothing is lowered.");
    else if (workload.hid_demand_earlier && !is_hurt)
        notes.emplace_back(
            "Another limit hid its demand for a part of the time, so nothing is lowered.");
    add_startup_notes(notes, sizing);
    if (workload.fix == Fix::raise_request || workload.fix == Fix::add_cpus)
        notes.emplace_back(
            "It waits for a CPU, and not for its limit. `throttlescope report` shows why.");
    else if (sizing.section == Section::needs_request)
        notes.push_back(
            format("Its busiest replica used {} on average.", usage_text(workload.busiest_cores)));
    if (sizing.request_if_burstable)
        notes.push_back(format("With --allow-burstable, its CPU request would be {}m.",
                               *sizing.request_if_burstable));
    if (sizing.safe_limit)
        notes.push_back(
            format("It needs no limit. With --add-limits, it would get {}m.", *sizing.safe_limit));
    if (plan.window && workload.limit.quota &&
        (workload.limit.period != default_period || workload.limit.burst > Duration()))
        notes.emplace_back(
            "The shadow limits have a period of 100 ms and no burst, unlike its limit. "
            "`throttlescope report` on a trace is more exact.");
    if (workload.has_other_limits)
        notes.push_back(plan.window ? "Its replicas have different limits, and this is the lowest."
                                    : format("Some traces have another limit, under which it "
                                             "stalled for up to {} of the time.",
                                             format_percent(workload.stalled_with_other_limits)));
    if (workload.owner.is_ambiguous)
        notes.emplace_back("Objects of two kinds have this name, and their figures are mixed.");
    if (!sizing.has_enough_data && (sizing.section != Section::hurt || !workload.is_complete))
        notes.push_back(lack_of_data(workload, plan.policy));
    return notes;
}

} // namespace ts::rightsize
