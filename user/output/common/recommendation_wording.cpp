#include "output/common/recommendation_wording.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/limit.hpp"
#include "output/common/forecast_wording.hpp"
#include "output/common/kubectl_plugin.hpp"
#include "simulator/simulation.hpp"

namespace ts {
namespace {

constexpr const char* best_mark = " *";

bool is_in_pod(const Forecast& forecast) {
    return !forecast.recorded.info.identity.label("pod_uid").empty();
}

std::string fewer_threads_instruction(const Setting& setting, const Forecast& forecast) {
    const ThreadSetting* known =
        forecast.runtime ? thread_setting_of(forecast.runtime->kind) : nullptr;
    const std::string threads = format_count(setting.threads, "thread");
    if (known == nullptr)
        return format("Let the program run only {} at once.", threads);
    return capping_setting(forecast) != nullptr
               ? format("Set {} to {}.", known->name, setting.threads)
               : format(
                     "Let the program's own pool run only {} at once. {} does not limit that pool.",
                     threads, known->name);
}

std::string instruction(Fix fix, const Setting& setting, const Forecast& forecast) {
    const std::string limit = format_limit_size(setting.limit);
    switch (fix) {
    case Fix::raise_limit:
        return format("Raise the limit to {}.", limit);
    case Fix::lower_limit:
        return format("You can lower the limit to {}.", limit);
    case Fix::set_limit:
        return format("If it needs a limit, set {}.", limit);
    case Fix::remove_limit:
        return "Remove the limit.";
    case Fix::raise_startup_limit:
        return format("{} while it starts, and go back to {} when it is ready.",
                      setting.limit.quota ? "Raise the limit to " + limit : "Remove the limit",
                      format_limit_size(forecast.replay.setting.limit));
    case Fix::allow_burst:
        return format("Allow a burst of {}.", format_duration(setting.limit.burst));
    case Fix::reduce_threads:
        return fewer_threads_instruction(setting, forecast);
    case Fix::shorten_period:
        return format("Set a period of {}.", format_duration(setting.limit.period));
    case Fix::keep:
    case Fix::raise_request:
    case Fix::lower_request:
    case Fix::add_cpus:
    case Fix::trace_again:
        break;
    }
    return "Change nothing.";
}

std::string goal_text(const Forecast& forecast) {
    return forecast.goal == default_goal ? "the goal of stalling less than 0.1% of the time"
                                         : "the goal " + printable(forecast.goal);
}

std::string outcome_sentence(const Choice& choice, const GoalResult& result,
                             const Forecast& forecast) {
    const std::string goal = goal_text(forecast);
    const bool is_search = result.prediction.setting.limit.quota && choice.fix <= Fix::set_limit;
    switch (result.outcome) {
    case GoalOutcome::met:
        return is_search ? format("It is the smallest limit that meets {}.", goal)
                         : format("That meets {}.", goal);
    case GoalOutcome::unchecked:
        return format(
            "This is only an estimate for {}, because the replay is not close to the trace.", goal);
    case GoalOutcome::possible:
        return format("That may meet {}, but it is not certain.", goal);
    case GoalOutcome::missed:
        break;
    }
    return format("{} does not meet {}.", choice.fix == Fix::remove_limit ? "Even that" : "That",
                  goal);
}

std::string reason(const Choice& choice, const GoalResult& result, const Forecast& forecast) {
    const Prediction& prediction = result.prediction;
    const std::string goal = goal_text(forecast);
    const auto fixed = std::ranges::find_if(forecast.phases, has_fixed_work, &Phase::kind);
    if (choice.fix == Fix::keep && !prediction.setting.limit.quota)
        return "It has no limit that could stall it.";
    if (choice.fix == Fix::keep)
        return result.outcome == GoalOutcome::met ? format("Today's limit meets {}.", goal)
               : forecast.goal == default_goal
                   ? ""
                   : format("It met {} in this trace, but may miss it at another time.", goal);
    if (!prediction.time_to_finish || fixed == forecast.phases.end() ||
        prediction.phase != fixed->kind)
        return outcome_sentence(choice, result, forecast);
    // Beside a load, a start-up is judged by the default goal.
    const bool has_own_goal =
        forecast.goal != default_goal && !has_phase(forecast.phases, PhaseKind::load);
    return format("{} would then take about {} instead of {}.{}",
                  fixed->kind == PhaseKind::startup ? "Its start-up" : "The same work",
                  format_duration(*prediction.time_to_finish),
                  format_duration(fixed->time.length()),
                  has_own_goal ? " " + outcome_sentence(choice, result, forecast) : "");
}

std::vector<Row> table_of(const std::vector<const Choice*>& choices, const Forecast& forecast,
                          std::optional<PhaseKind> phase) {
    const bool is_fixed = has_fixed_work(phase);
    const bool has_requests = forecast.requests != RequestSource::none;
    std::vector<Row> rows{{phase == PhaseKind::startup ? "while it starts" : "setting",
                           "time stalled",
                           is_fixed       ? "time to finish"
                           : has_requests ? "latency p99"
                                          : "delay p99",
                           "cost"}};
    for (const Choice* choice : choices) {
        if (!choice->result || choice->result->prediction.phase != phase)
            continue;
        const Prediction& prediction = choice->result->prediction;
        const Ranges& range = prediction.range;
        const Setting& today = forecast.replay.setting;
        const std::string name = choice->fix != Fix::keep ? format_change(prediction.setting, today)
                                 : today.limit.quota ? "today's " + format_limit_size(today.limit)
                                                     : "today, no limit";
        Row row{name + (choice->is_best_at_todays_limit ? best_mark : ""),
                format_range(range.stalled_share),
                !is_fixed ? format_range(has_requests ? range.latency_p99 : range.delay_p99)
                : range.time_to_finish ? format_range(*range.time_to_finish)
                                       : "unknown",
                cost_of(*choice, forecast)};
        rows.insert(choice->fix == Fix::keep ? rows.begin() + 1 : rows.end(), std::move(row));
    }
    return rows;
}

std::string selector_for(const Identity& identity) {
    if (!identity.label("pod").empty() && !identity.label("namespace").empty())
        return "--pod " +
               shell_word(format("{}/{}", identity.label("namespace"), identity.label("pod")));
    if (!identity.label("container_id").empty())
        return "--container " + shell_word(identity.label("container_id").substr(0, 12));
    return "--cgroup " + shell_word(identity.path);
}

void add_better_trace(RecommendationText& text, const Forecast& forecast, const Host& host) {
    if (forecast.requests != RequestSource::none || !has_phase(forecast.phases, PhaseKind::load))
        return;
    std::string note =
        "The trace does not show when the work arrived, so this allows for the worst "
        "case, and a lower limit may do. ";
    if (host.name == simulator::host_name) {
        text.notes.push_back(note + "To find out, run simulate with a lower limit.");
        return;
    }
    if (host.requests != RequestSource::none) {
        text.notes.push_back(note + (forecast.recorded.stats.requests.unpaired > 0
                                         ? "Its requests overlap. To use them, add --request-log."
                                         : "Its requests were too few to explain its CPU time."));
        return;
    }
    if (const Identity& identity = forecast.recorded.info.identity;
        is_for_kubectl_plugin() && !identity.label("pod").empty()) {
        text.notes.push_back(note + "To find out, time its requests:");
        text.better_trace =
            format("kubectl throttlescope {} -n {} --requests --duration 1m",
                   shell_word(identity.label("pod")), shell_word(identity.label("namespace")));
        return;
    }
    text.notes.push_back(note + "To find out, add --request-log, or time its requests:");
    text.better_trace = format("sudo throttlescope report --requests {} --duration 1m",
                               selector_for(forecast.recorded.info.identity));
}

void add_notes(RecommendationText& text, const Choice& main, const Forecast& forecast) {
    text.notes.push_back(coverage_sentence(forecast));
    if (forecast.requests == RequestSource::none &&
        forecast.goal.find("latency") != std::string::npos)
        text.notes.emplace_back("Without requests, the goal's latency is the time that each piece "
                                "of work takes, with its delay.");
    if (!forecast.replay_is_close)
        text.notes.push_back(check_sentence(forecast));
    if (main.result && main.fix != Fix::keep) {
        for (std::string& sentence : effect_sentences(main.result->prediction))
            text.notes.push_back(std::move(sentence));
    }
    // The sentence about a better trace stands for the caveats that requests would remove.
    for (const Caveat caveat : forecast.caveats) {
        if (caveat >= Caveat::contended && caveat != Caveat::sampled)
            text.notes.push_back(caveat_sentence(caveat));
    }
}

} // namespace

std::string choice_sentence(const Choice& choice, const Forecast& forecast) {
    if (!choice.result)
        return {};
    const std::string why = reason(choice, *choice.result, forecast);
    return instruction(choice.fix, choice.result->prediction.setting, forecast) +
           (why.empty() ? "" : " " + why);
}

std::string cost_of(const Choice& choice, const Forecast& forecast) {
    if (!choice.result)
        return {};
    const Limit& limit = choice.result->prediction.setting.limit;
    const double more = allowed_cpus(limit) - allowed_cpus(forecast.replay.setting.limit);
    switch (choice.fix) {
    case Fix::raise_limit:
    case Fix::raise_startup_limit:
    case Fix::remove_limit:
        return limit.quota ? format("it can use {} more", format_cpus(more))
                           : "it can use every idle CPU";
    case Fix::lower_limit:
    case Fix::set_limit:
        return "it has less room for peaks";
    case Fix::allow_burst:
        return is_in_pod(forecast) ? "a pod spec cannot set it" : "it is lost on a restart";
    case Fix::reduce_threads:
        return "work waits for a thread";
    case Fix::shorten_period:
        return is_in_pod(forecast) ? "it affects every pod on the node" : "it stalls more often";
    case Fix::keep:
    case Fix::raise_request:
    case Fix::lower_request:
    case Fix::add_cpus:
    case Fix::trace_again:
        break;
    }
    return {};
}

std::optional<RecommendationText> recommendation_text(const Assessment& assessment,
                                                      const Host& host) {
    if (!assessment.forecast || !assessment.recommendation ||
        !assessment.recommendation->choice.result)
        return std::nullopt;
    const Forecast& forecast = *assessment.forecast;
    const Choice& main = assessment.recommendation->choice;
    const auto step = [&](const Choice& choice, std::string sentence) {
        return RecommendationText::Step{
            std::move(sentence),
            choice.result && choice.fix != Fix::keep
                ? for_detected_platform(snippets_for(choice.result->prediction, forecast))
                : std::vector<ConfigSnippet>()};
    };
    RecommendationText text{{step(main, choice_sentence(main, forecast))}, {}, {}, {}};
    std::vector<const Choice*> choices{&main};
    for (const Choice& other : assessment.recommendation->alternatives) {
        choices.push_back(&other);
        if (!other.result)
            continue;
        if (other.is_best_at_todays_limit && other.fix != Fix::keep)
            text.steps.push_back(step(
                other, "If the limit must stay as it is, this is the best choice (*): " +
                           instruction(other.fix, other.result->prediction.setting, forecast)));
        else if (other.is_best_at_todays_limit)
            text.notes.emplace_back(
                "* If the limit must stay, no other setting is clearly better.");
        else if (other.fix == Fix::raise_startup_limit ||
                 (main.fix == Fix::keep && other.fix != Fix::keep))
            text.steps.push_back(
                step(other, (other.fix == Fix::raise_limit ? "Or, for a safe margin: " : "") +
                                choice_sentence(other, forecast)));
    }
    std::vector<std::optional<PhaseKind>> phases;
    for (const Choice* choice : choices) {
        if (choice->result && std::ranges::count(phases, choice->result->prediction.phase) == 0)
            text.tables.push_back(
                table_of(choices, forecast, phases.emplace_back(choice->result->prediction.phase)));
    }
    add_notes(text, main, forecast);
    add_better_trace(text, forecast, host);
    return text;
}

} // namespace ts
