#include "output/common/forecast_wording.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/labels.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

// With requests, the figures are their latency. Without, they are the delay of the threads' work.
bool has_requests(const Forecast& forecast) {
    return forecast.requests != RequestSource::none;
}

std::string wait_text(const GroupSummary& group, unsigned percent, const Forecast& forecast) {
    if (const std::optional<LatencyStats>& jobs = group.latency_stats)
        return format_duration(
            (has_requests(forecast) ? jobs->latency : jobs->delay).time_at(percent));
    return has_requests(forecast) ? format_duration(group.stats.requests.latency.time_at(percent))
                                  : "-";
}

Row row_of(std::string name, const GroupSummary& group, const Forecast& forecast) {
    const GroupStats& stats = group.stats;
    return {std::move(name),
            format_percent(stats.throttled_share()),
            std::to_string(stats.stalls.lengths.count()),
            format_duration(stats.stalls.at(100)),
            format_duration(stats.freezes.total),
            format_duration(stats.stalls.total),
            wait_text(group, 50, forecast),
            wait_text(group, 99, forecast)};
}

// Rounds to two significant digits.
double round_outwards(double value, bool up) {
    if (value <= 0)
        return 0;
    const double step = std::pow(10.0, std::floor(std::log10(value)) - 1);
    return step * (up ? std::ceil(value / step - 1e-9) : std::floor(value / step + 1e-9));
}

std::string number_range(double low, double high, std::string_view unit) {
    const auto text = [](double value, bool up) {
        const double hundredths =
            up ? std::ceil(100 * value - 1e-9) : std::floor(100 * value + 1e-9);
        return format("{:g}", round_outwards(hundredths / 100, up));
    };
    return low == high ? format("{:.3g}{}", low, unit)
                       : format("{}–{}{}", text(low, false), text(high, true), unit);
}

std::vector<const Prediction*> predictions_in(const Forecast& forecast) {
    std::vector<const Prediction*> all;
    all.reserve(forecast.predictions.size() + forecast.goal_results.size());
    for (const GoalResult& result : forecast.goal_results)
        all.push_back(&result.prediction);
    for (const Prediction& prediction : forecast.predictions)
        all.push_back(&prediction);
    return all;
}

std::vector<std::string> changes_in(const Setting& setting, const Setting& recorded,
                                    bool with_size) {
    const Limit& limit = setting.limit;
    std::vector<std::string> parts;
    if (with_size && format_limit_size(limit) != format_limit_size(recorded.limit))
        parts.push_back(limit.quota ? "limit " + format_limit_size(limit) : "no limit");
    if (limit.quota && limit.period != recorded.limit.period)
        parts.push_back("period " + format_duration(limit.period));
    if (limit.quota && limit.burst != recorded.limit.burst)
        parts.push_back(limit.burst > 0ns ? "burst " + format_duration(limit.burst) : "no burst");
    if (setting.threads != recorded.threads)
        parts.push_back(format_count(setting.threads, "thread"));
    return parts;
}

bool is_lower(const Limit& limit, const Limit& other) {
    return limit.quota && other.quota &&
           millicores_of(*limit.quota, limit.period) < millicores_of(*other.quota, other.period);
}

const char* outcome_phrase(GoalOutcome outcome) {
    return outcome == GoalOutcome::met ? "meets the goal"
                                       : "may meet the goal (the replay is not close to the trace)";
}

// Returns the changes that the user gave, on which the result depends.
std::string format_given_changes(const GoalResult& result, const Setting& recorded) {
    Setting given = result.prediction.setting;
    if (result.parameter == Parameter::burst)
        given.limit.burst = recorded.limit.burst;
    if (result.parameter == Parameter::threads || result.prediction.effects.resized)
        given.threads = recorded.threads;
    const std::vector<std::string> parts =
        changes_in(given, recorded, result.parameter != Parameter::limit);
    return parts.empty() ? "" : format(" (with {})", join(parts, ", "));
}

} // namespace

std::string format_change(const Setting& setting, const Setting& recorded) {
    const std::vector<std::string> parts = changes_in(setting, recorded, true);
    return parts.empty() ? "no change" : join(parts, ", ");
}

std::string format_range(Bounds<double> share) {
    return number_range(100 * share.low, 100 * share.high, "%");
}

std::string format_range(Bounds<Duration> time) {
    const Duration unit = time.high >= 990ms ? 1s : 1ms;
    return number_range(ratio(time.low, unit), ratio(time.high, unit), unit == 1s ? " s" : " ms");
}

std::vector<Row> forecast_rows(const Forecast& forecast) {
    const std::string wait = has_requests(forecast) ? "latency" : "delay";
    const auto fixed = std::ranges::find_if(forecast.phases, has_fixed_work, &Phase::kind);
    // The time to finish takes the place of the median.
    const bool finishes = fixed != forecast.phases.end();
    constexpr std::size_t median_column = 6;
    std::vector<Row> rows{{"setting", "throttled", "stalls", "longest", "frozen", "stalled",
                           finishes ? "time to finish" : wait + " p50", wait + " p99"}};
    const auto add = [&](std::string name, const GroupSummary& group,
                         std::optional<Duration> finish) {
        Row row = row_of(std::move(name), group, forecast);
        if (finishes)
            row[median_column] = finish ? format_duration(*finish) : "-";
        const bool is_new = std::ranges::count(rows, row) == 0;
        if (is_new)
            rows.push_back(std::move(row));
        return is_new;
    };
    add("recorded", forecast.recorded,
        finishes ? std::optional(fixed->time.length()) : std::nullopt);
    add("replayed", forecast.replay.group(), forecast.replay.time_to_finish);
    for (const Prediction* prediction : predictions_in(forecast)) {
        const Ranges& range = prediction->range;
        if (add(format_change(prediction->setting, forecast.replay.setting), prediction->group(),
                prediction->time_to_finish))
            rows.push_back(
                {"  range", "", "", "", "", format_range(range.stalled),
                 range.time_to_finish ? format_range(*range.time_to_finish) : "",
                 format_range(has_requests(forecast) ? range.latency_p99 : range.delay_p99)});
    }
    return rows;
}

std::string forecast_legend(const Forecast& forecast) {
    return format("In the table, 'throttled' is a share of the periods{}.",
                  has_requests(forecast)
                      ? ""
                      : ", and 'delay' is the time that work took beyond its own CPU time");
}

std::string coverage_sentence(const Forecast& forecast) {
    std::map<PhaseKind, Duration> lengths;
    Duration total{};
    for (const Phase& phase : forecast.phases) {
        lengths[phase.kind] += phase.time.length();
        total += phase.time.length();
    }
    std::vector<std::string> parts;
    for (const auto& [kind, length] : lengths) {
        std::string what = kind == PhaseKind::startup ? "start-up"
                           : kind == PhaseKind::job   ? "a job"
                           : kind == PhaseKind::idle  ? "idleness"
                                                      : "load";
        if (kind == PhaseKind::load && has_requests(forecast))
            what +=
                format(" ({}{})",
                       format_count(forecast.recorded.stats.requests.latency.count(), "request"),
                       forecast.clients > 0 ? format(" from {} that wait for replies",
                                                     format_count(forecast.clients, "client"))
                                            : "");
        parts.push_back(format("{} of {}", format_duration(length), what));
    }
    const std::string last = parts.empty() ? "" : parts.back();
    parts.resize(std::max<std::size_t>(parts.size(), 1) - 1);
    return format(
        "This covers only {}{}{}{}.{}", join(parts, ", "), parts.empty() ? "" : " and ", last,
        forecast.has(Caveat::sampled)
            ? format(", from a sample of {} that includes the worst moments",
                     format_duration(forecast.replayed_time))
            : "",
        lengths.contains(PhaseKind::load) && total < 24h ? " A busier time needs more." : "");
}

std::string check_sentence(const Forecast& forecast) {
    const GroupStats& recorded = forecast.recorded.stats;
    const GroupStats& replayed = forecast.replay.group().stats;
    if (recorded.stalls.total + replayed.stalls.total == Duration())
        return "Neither the trace nor its replay had a stall, so the replay could not be checked.";
    const Duration difference = std::chrono::abs(replayed.stalls.total - recorded.stalls.total);
    return format(
        "The replay is {}. It has {} where the trace has {}, and its stall time is {} {}.{}",
        forecast.replay_is_close
            ? "close to the trace"
            : "NOT CLOSE to the trace, so trust only the direction of each change",
        format_count(replayed.throttled_periods, "throttled period"), recorded.throttled_periods,
        recorded.stalls.total > Duration()
            ? format_percent(ratio(difference, recorded.stalls.total))
            : format_duration(difference),
        replayed.stalls.total >= recorded.stalls.total ? "higher" : "lower",
        has_requests(forecast) ? format(" Its latency p99 is {}, and the trace has {}.",
                                        wait_text(forecast.replay.group(), 99, forecast),
                                        wait_text(forecast.recorded, 99, forecast))
                               : " The trace has no requests, so the delay could not be checked.");
}

std::string caveat_sentence(Caveat caveat) {
    switch (caveat) {
    case Caveat::saturated:
        return "The group was saturated, so the limit hid how much work there is. The likely case "
               "is that it takes all the CPU time that it can get.";
    case Caveat::closed_loop:
        return "The trace does not show whether the clients wait for each reply. If they do, they "
               "send more work when the replies are faster. The range includes both cases.";
    case Caveat::unseen_arrivals:
        return "Some work arrived while every thread was busy or throttled, so the trace cannot "
               "show when. The range goes from evenly to all at once. With --requests or "
               "--request-log, it is much narrower.";
    case Caveat::no_switches:
        return "The times at which work arrived are estimated from slice grants. A trace with "
               "--switches has the exact times.";
    case Caveat::no_limit:
        return "The group had no limit, so its usage was read only every 100 ms. The replay "
               "assumes that each thread's work arrived all at once. A trace with --switches shows "
               "the real bursts.";
    case Caveat::contended:
        return "The group waited for CPUs that other groups were using. The replay does not have "
               "those groups.";
    case Caveat::limit_changed:
        return "The limit changed during the trace. Each prediction starts from the last limit, "
               "and uses one limit for the whole trace.";
    case Caveat::limits_below:
        return "The limits of child cgroups are not simulated. Work that they delayed is replayed "
               "as if it had arrived late.";
    case Caveat::unseen_neighbours:
        return "Cgroups that are not in the trace also use the quota of a parent cgroup.";
    case Caveat::incomplete:
        return "The trace is incomplete, so the replay lacks the work in its gaps.";
    case Caveat::background_work:
        return "The requests do not explain much of the CPU time, so the range also allows for "
               "work that the trace cannot show.";
    case Caveat::server_log:
        return "A server's own log leaves out the wait in the socket, so the requests came earlier "
               "than it says. The range allows for this. A client's log or --requests is better.";
    case Caveat::sampled:
        return "The trace is long, so the figures are scaled up from a sample that includes its "
               "worst moments. To replay one part whole, use --from and --to.";
    }
    return {};
}

std::vector<std::string> effect_sentences(const Prediction& prediction) {
    const SideEffects& effects = prediction.effects;
    const std::string limit = prediction.setting.limit.quota
                                  ? "At " + format_limit_size(prediction.setting.limit)
                                  : "With no limit";
    std::vector<std::string> sentences;
    if (effects.resized)
        sentences.push_back(format("{}, {} changes its pool to {}. The prediction includes this.",
                                   limit, printable(effects.resized->comm),
                                   format_count(effects.resized->threads.value_or(0), "thread")));
    const bool is_pod = prediction.group().info.identity.label("container_id").empty();
    if (const std::optional<Limit>& pod = effects.pod_limit;
        pod && effects.pod_limit_source != PodLimit::sum)
        sentences.push_back(
            effects.pod_limit_source == PodLimit::own
                ? format("The pod has a limit of its own, which must become {}.",
                         format_limit_size(*pod))
                : format(
                      "If the pod has a limit of its own in spec.resources, that must become {}.",
                      format_limit_size(*pod)));
    else if (effects.pod_limit_source == PodLimit::own && !is_pod)
        sentences.emplace_back(
            "The pod has a limit of its own, which does not change with its container's.");
    else if (effects.pod_limit_source != PodLimit::own &&
             effects.pod_limit_source != PodLimit::none && is_pod)
        sentences.emplace_back("A pod's limit is the sum of its containers' limits, unless "
                               "spec.resources sets it. So change the containers' limits.");
    if (!effects.bursts_above.empty())
        sentences.emplace_back("The pod needs the burst too. The prediction includes this.");
    if (effects.ends_guaranteed)
        sentences.emplace_back("The pod keeps its Guaranteed QoS class only if its CPU request is "
                               "changed together with its limit.");
    if (effects.divides_work)
        sentences.emplace_back("The prediction assumes that work which kept every thread busy can "
                               "be divided among more threads.");
    for (const Identity& above : effects.stalling_ancestors)
        sentences.push_back(format(
            "{}, the limit of the parent cgroup {} causes stalls too. The delay includes them.",
            limit, printable(above.name)));
    if (const auto& latency_stats = prediction.group().latency_stats;
        latency_stats && latency_stats->backlog * 20 > prediction.group().stats.usage)
        sentences.push_back(
            format("{} and {}, {} of work is left at the end, so the delay would keep growing.",
                   limit, format_count(prediction.setting.threads, "thread"),
                   format_duration(latency_stats->backlog)));
    return sentences;
}

std::string goal_sentence(const GoalResult& result, const Forecast& forecast) {
    const Setting& setting = result.prediction.setting;
    const Ranges& range = result.prediction.range;
    const std::string wait =
        format("{} p99 would be {}, instead of {}.", has_requests(forecast) ? "Latency" : "Delay",
               format_range(has_requests(forecast) ? range.latency_p99 : range.delay_p99),
               wait_text(has_requests(forecast) ? forecast.recorded : forecast.replay.group(), 99,
                         forecast));
    const Setting& recorded = forecast.replay.setting;
    const std::string meets = outcome_phrase(result.outcome);
    const char* misses = result.outcome == GoalOutcome::possible ? "is not certain to meet the goal"
                                                                 : "does not meet the goal";
    const std::string given = format_given_changes(result, recorded);
    switch (result.parameter) {
    case Parameter::limit:
        if (!result.is_reached())
            return format("Even removing the limit {}{}. {}", misses, given, wait);
        if (!setting.limit.quota)
            return format("Only removing the limit {}{}. {}", meets, given, wait);
        return format("A limit of {}{} {}{}. {}", format_limit_size(setting.limit),
                      is_lower(setting.limit, recorded.limit) ? ", which is lower than today's,"
                                                              : "",
                      meets, given, wait);
    case Parameter::burst:
        if (!result.is_reached())
            return format("Burst {}{}, even at the kernel's maximum of {}.", misses, given,
                          format_duration(setting.limit.burst));
        if (setting.limit.burst == 0ns)
            return format("With no burst, it {}{}.", meets, given);
        return format("A burst of {} {}{}. {}", format_duration(setting.limit.burst), meets, given,
                      wait);
    case Parameter::threads:
        if (!result.is_reached())
            return format("Reducing threads {}{}. It is quickest with {}.", misses, given,
                          format_count(setting.threads, "thread"));
        if (setting.threads >= recorded.threads)
            return format("Without reducing threads, it {}{}.", meets, given);
        return format("Running {} at once {}{}. {}", format_count(setting.threads, "thread"), meets,
                      given, wait);
    }
    return {};
}

std::vector<std::string> notes_of(const Forecast& forecast) {
    std::vector<std::string> notes{coverage_sentence(forecast)};
    for (const Prediction* prediction : predictions_in(forecast)) {
        for (std::string& sentence : effect_sentences(*prediction)) {
            if (std::ranges::count(notes, sentence) == 0)
                notes.push_back(std::move(sentence));
        }
    }
    for (const Caveat caveat : forecast.caveats)
        notes.push_back(caveat_sentence(caveat));
    return notes;
}

} // namespace ts
