#include "output/common/forecast_wording.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/labels.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

std::string delay_text(const GroupSummary& group, unsigned percent) {
    return group.latency_stats ? format_duration(group.latency_stats->delay.time_at(percent)) : "-";
}

Row row_of(std::string name, const GroupSummary& group) {
    const GroupStats& stats = group.stats;
    return {std::move(name),
            format_percent(stats.throttled_share()),
            std::to_string(stats.stalls.lengths.count()),
            format_duration(stats.stalls.total),
            format_duration(stats.stalls.at(100)),
            std::to_string(stats.freezes.lengths.count()),
            format_duration(stats.freezes.total),
            delay_text(group, 50),
            delay_text(group, 99)};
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

const char* meets_goal_phrase(const Forecast& forecast) {
    const auto has = [&](Caveat caveat) {
        return std::ranges::count(forecast.caveats, caveat) > 0;
    };
    if (has(Caveat::saturated))
        return "meets the goal for the traced work, but the limit hid more work";
    return has(Caveat::unseen_arrivals)
               ? "meets the goal, unless work that was not seen arrived in batches"
               : "meets the goal";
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

std::vector<Row> forecast_rows(const Forecast& forecast) {
    std::vector<Row> rows{{"setting", "throttled", "stalls", "stalled", "longest", "freezes",
                           "frozen", "delay p50", "delay p99"},
                          row_of("recorded", forecast.recorded),
                          row_of("replayed", forecast.replay.group())};
    for (const Prediction* prediction : predictions_in(forecast)) {
        Row row = row_of(format_change(prediction->setting, forecast.replay.setting),
                         prediction->group());
        if (std::ranges::count(rows, row) == 0)
            rows.push_back(std::move(row));
    }
    return rows;
}

std::string check_sentence(const Forecast& forecast) {
    const GroupStats& recorded = forecast.recorded.stats;
    const GroupStats& replayed = forecast.replay.group().stats;
    if (recorded.stalls.total + replayed.stalls.total == Duration())
        return "Neither the trace nor its replay had a stall, so the replay could not be checked.";
    const Duration difference = std::chrono::abs(replayed.stalls.total - recorded.stalls.total);
    return format("The replay is {}. Its share of throttled periods differs by {:.1f} percentage "
                  "points, and its stall time is {} {}.",
                  forecast.replay_is_close
                      ? "close to the trace"
                      : "NOT CLOSE to the trace, so trust only the direction of each change",
                  100 * std::abs(replayed.throttled_share() - recorded.throttled_share()),
                  recorded.stalls.total > Duration()
                      ? format_percent(ratio(difference, recorded.stalls.total))
                      : format_duration(difference),
                  replayed.stalls.total >= recorded.stalls.total ? "higher" : "lower");
}

std::string caveat_sentence(Caveat caveat) {
    switch (caveat) {
    case Caveat::saturated:
        return "The group was saturated, so the trace has only the work that the limit allowed. "
               "With more quota the group will do more work, so these figures are too good.";
    case Caveat::closed_loop:
        return "The replay keeps the times at which work arrived. A client that waits for each "
               "reply will send more work when the replies are faster.";
    case Caveat::unseen_arrivals:
        return "Some work arrived while every thread was throttled. The trace cannot show when, so "
               "the replay spreads that work evenly. If it arrived in batches, the real delay can "
               "be several times as long. A trace under a higher limit would show this.";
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
    if (effects.pod_limit)
        sentences.push_back(format(
            "The pod's limit changes with its container's limit{}. The prediction includes this.",
            effects.pod_limit->burst > 0ns ? ", and the pod needs the burst too" : ""));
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
    const std::string delays =
        format("Delay p99 {} {} instead of {}.", result.met ? "is then" : "would be",
               delay_text(result.prediction.group(), 99), delay_text(forecast.replay.group(), 99));
    const Setting& recorded = forecast.replay.setting;
    const std::string meets = meets_goal_phrase(forecast);
    const std::string given = format_given_changes(result, recorded);
    switch (result.parameter) {
    case Parameter::limit:
        if (!result.met)
            return format("Even the highest limit does not meet the goal{}. {}", given, delays);
        return format("A limit of {}{} {}{}. {}", format_limit_size(setting.limit),
                      is_lower(setting.limit, recorded.limit) ? ", which is lower than today's,"
                                                              : "",
                      meets, given, delays);
    case Parameter::burst:
        if (!result.met)
            return format("Burst does not meet the goal{}, even at the kernel's maximum of {}.",
                          given, format_duration(setting.limit.burst));
        if (setting.limit.burst == 0ns)
            return format("The goal is met with no burst{}.", given);
        return format("A burst of {} {}{}. {}", format_duration(setting.limit.burst), meets, given,
                      delays);
    case Parameter::threads:
        if (!result.met)
            return format("Reducing threads does not meet the goal{}. Delay is lowest with {}.",
                          given, format_count(setting.threads, "thread"));
        if (setting.threads >= recorded.threads)
            return format("The goal is met without reducing threads{}.", given);
        return format("Running {} at once {}{}. {}", format_count(setting.threads, "thread"), meets,
                      given, delays);
    }
    return {};
}

std::vector<std::string> notes_of(const Forecast& forecast) {
    std::vector<std::string> notes;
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
