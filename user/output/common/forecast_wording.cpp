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

const char* verb_for(const Forecast& forecast) {
    const auto has = [&](Caveat caveat) {
        return std::ranges::count(forecast.caveats, caveat) > 0;
    };
    return has(Caveat::saturated) ? "meets it for the work that was seen, and more is hidden"
           : has(Caveat::unseen_arrivals) ? "meets it, unless unseen work came in clumps"
                                          : "meets it";
}

// The changes that were asked for, on which the answer rests.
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

std::string_view name_of(Parameter parameter) {
    constexpr std::string_view names[] = {"limit", "burst", "threads"};
    return names[static_cast<std::size_t>(parameter)];
}

std::string_view name_of(Caveat caveat) {
    constexpr std::string_view names[] = {
        "saturated", "closed_loop",   "unseen_arrivals", "no_switches",       "no_limit",
        "contended", "limit_changed", "limits_below",    "unseen_neighbours", "incomplete"};
    return names[static_cast<std::size_t>(caveat)];
}

std::string format_change(const Setting& setting, const Setting& recorded) {
    const std::vector<std::string> parts = changes_in(setting, recorded, true);
    return parts.empty() ? "no change" : join(parts, ", ");
}

std::vector<Row> forecast_rows(const Forecast& forecast) {
    std::vector<Row> rows{{"setting", "throttled", "stalls", "stalled", "longest", "stops",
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
        return "Neither the trace nor its replay stalled, so the model could not be checked on it.";
    return format(
        "The replay is {}: {:.1f} points from the trace in periods throttled, and {} "
        "{} in time stalled.",
        forecast.replay_is_close ? "close" : "NOT CLOSE, so trust only the directions",
        100 * std::abs(replayed.throttled_share() - recorded.throttled_share()),
        recorded.stalls.total > Duration()
            ? format_percent(ratio(std::chrono::abs(replayed.stalls.total - recorded.stalls.total),
                                   recorded.stalls.total))
            : format_duration(replayed.stalls.total),
        replayed.stalls.total >= recorded.stalls.total ? "over" : "under");
}

std::string caveat_sentence(Caveat caveat) {
    constexpr const char* sentences[] = {
        "It was saturated, which hides its demand: the trace has only the work that the limit let "
        "it do. With more quota it will do more, so these figures are too good.",
        "Work is replayed as it arrived. A client that waits for its answers sends more once it is "
        "served faster.",
        "Some work arrived while every thread was held, which leaves no sign, and is taken to have "
        "come evenly. If it came in clumps, the real delay can be several times as long. A trace "
        "under a higher limit would show it.",
        "Arrivals are inferred from grants. A trace with --switches has each one.",
        "With no limit, its use was seen only every 100 ms, and each thread's is taken to come at "
        "once. A trace with --switches shows the real bursts.",
        "It waited for CPUs that others had, and the model has no others.",
        "Its limit changed in the trace. Changes are from the last one, and hold throughout.",
        "The limits below it are not modelled, so what they held back is taken to arrive late.",
        "Cgroups that are not in the trace also spend the quota above it.",
        "The trace is incomplete, and the work in its gaps is missing."};
    return sentences[static_cast<std::size_t>(caveat)];
}

std::vector<std::string> effect_sentences(const Prediction& prediction) {
    const SideEffects& effects = prediction.effects;
    const std::string limit = prediction.setting.limit.quota
                                  ? "At " + format_limit_size(prediction.setting.limit)
                                  : "With no limit";
    std::vector<std::string> sentences;
    if (effects.resized)
        sentences.push_back(format("{}, {} sizes its pool to {}, which is allowed for.", limit,
                                   printable(effects.resized->comm),
                                   format_count(effects.resized->threads.value_or(0), "thread")));
    if (effects.pod_limit)
        sentences.push_back(
            format("The pod's limit moves with its container's{}, which is allowed for.",
                   effects.pod_limit->burst > 0ns ? ", and needs the burst too" : ""));
    if (effects.ends_guaranteed)
        sentences.emplace_back(
            "The pod is Guaranteed, and stays so only if its request is changed with its limit.");
    if (effects.divides_work)
        sentences.emplace_back(
            "Work that kept all of its threads busy is taken to divide among more.");
    for (const Identity& above : effects.held_by)
        sentences.push_back(
            format("{}, the limit of {} above it stalls too, which shows in the delay.", limit,
                   printable(above.name)));
    if (const auto& latency_stats = prediction.group().latency_stats;
        latency_stats && latency_stats->backlog * 20 > prediction.group().stats.usage)
        sentences.push_back(
            format("{} and {}, {} of work is left at the end, so delay would go on growing.", limit,
                   format_count(prediction.setting.threads, "thread"),
                   format_duration(latency_stats->backlog)));
    return sentences;
}

std::string goal_sentence(const GoalResult& result, const Forecast& forecast) {
    const Setting& setting = result.prediction.setting;
    const std::string delays =
        format("Delay p99 {} {}, from {}.", result.met ? "is then" : "would be",
               delay_text(result.prediction.group(), 99), delay_text(forecast.replay.group(), 99));
    const Setting& recorded = forecast.replay.setting;
    const std::string meets = verb_for(forecast);
    const std::string given = format_given_changes(result, recorded);
    switch (result.parameter) {
    case Parameter::limit:
        if (!result.met)
            return format("No limit meets it{}, however high. {}", given, delays);
        return format("A limit of {}{} {}{}. {}", format_limit_size(setting.limit),
                      is_lower(setting.limit, recorded.limit) ? ", which is less than it has," : "",
                      meets, given, delays);
    case Parameter::burst:
        if (!result.met)
            return format("No burst meets it{}, up to the kernel's most of {}.", given,
                          format_duration(setting.limit.burst));
        if (setting.limit.burst == 0ns)
            return format("It is met with no burst{}.", given);
        return format("A burst of {} {}{}. {}", format_duration(setting.limit.burst), meets, given,
                      delays);
    case Parameter::threads:
        if (!result.met)
            return format("Fewer threads do not meet it{}. Their least delay is with {}.", given,
                          setting.threads);
        if (setting.threads >= recorded.threads)
            return format("It needs no fewer threads{}.", given);
        return format("{} at once {}{}. {}", format_count(setting.threads, "thread"), meets, given,
                      delays);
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
