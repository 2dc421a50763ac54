#include "app/commands/whatif.hpp"

#include "analysis/summary/aggregator.hpp"
#include "analysis/summary/verdict.hpp"
#include "app/event_source.hpp"
#include "app/selector_resolution.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "output/format.hpp"
#include "predict/demand/extractor.hpp"
#include "predict/goal.hpp"

#include <utility>

namespace ts {
namespace {

constexpr std::size_t max_settings = 100;

// Returns every combination of the values in the options.
std::vector<Change> changes_in(const WhatifOptions& options) {
    std::vector<Change> changes(1);
    const auto multiply = [&](const auto& values, const auto& set) {
        if (values.empty())
            return;
        if (changes.size() * values.size() > max_settings)
            throw Error(ExitStatus::usage,
                        format("those lists give more than {} combinations, which is the maximum",
                               max_settings),
                        "To search for a setting, use --goal.");
        for (const Change& before : std::exchange(changes, {})) {
            for (const auto& value : values)
                set(changes.emplace_back(before), value);
        }
    };
    multiply(options.limits, [](Change& change, auto value) { change.millicores = value; });
    multiply(options.periods, [](Change& change, auto value) { change.period = value; });
    multiply(options.bursts, [](Change& change, auto value) { change.burst = value; });
    multiply(options.threads, [](Change& change, auto value) { change.threads = value; });
    if (!options.goals.empty() &&
        (changes.size() > 1 ||
         (!options.limits.empty() && !options.bursts.empty() && !options.threads.empty())))
        throw Error(
            ExitStatus::usage,
            "with --goal, each option takes one value, and one option must be left out",
            "--goal searches for those of --limit, --burst and --threads that are left out.");
    return changes;
}

// Returns the worst group that the selectors match. A parent of those groups is only a fallback.
const GroupSummary& choose_group(const Summary& recorded, const SelectorOptions& select) {
    const Selection selection = selection_in_trace(select);
    std::vector<const GroupSummary*> groups;
    for (const GroupSummary& group : recorded.groups) {
        if (selection.selectors.empty() || selection.matches(group.info.identity))
            groups.push_back(&group);
    }
    if (recorded.groups.empty())
        throw Error(ExitStatus::usage, "the trace has no such group to predict for",
                    "throttlescope report lists the groups in a trace.");
    if (groups.empty())
        groups.push_back(&recorded.groups.front());
    if (groups.size() > 1)
        inform(format(
            "This prediction is for the worst of {} groups. Choose another with --container, "
            "--unit or --cgroup.",
            groups.size()));
    return *groups.front();
}

Assessment predict(const WhatifOptions& options, const std::vector<Change>& changes,
                   const Predictor& predictor, const Summary& recorded) {
    const bool has_change = changes.front() != Change();
    if (!options.goals.empty() && !has_change)
        return assess(predictor, recorded, Goal(options.goals), true);
    Forecast forecast = predictor.check();
    if (!options.goals.empty()) {
        add_goal_results(forecast, predictor, Goal(options.goals), changes.front());
    } else if (has_change) {
        for (const Change& change : changes)
            forecast.predictions.push_back(predictor.predict(change));
    } else {
        inform("This is only the replay. Add --limit, --period, --burst, --threads or --goal.");
    }
    return {.forecast = std::move(forecast), .shows_forecast = true};
}

} // namespace

ExitStatus run_whatif(const WhatifOptions& options) {
    if (options.source.files.empty())
        throw Error(ExitStatus::usage, "whatif needs a trace",
                    "Make one with: throttlescope record -o app.trace --switches --duration 1m");
    if (lower_case(options.output.path).ends_with(".html"))
        throw Error(ExitStatus::usage, "whatif cannot write HTML",
                    "For an HTML page, use report --predict.");
    check_source(options.source, options.output);
    const std::vector<Change> changes = changes_in(options);
    Output output(options.output.path);
    Aggregator aggregator;
    DemandExtractor extractor(options.goals.empty() ? budget_for_replay : budget_for_search);
    analyse(options.source, aggregator, output, &extractor);
    const Summary recorded = aggregator.take_total();
    const GroupSummary& group = choose_group(recorded, options.source.select);
    refuse_if(is_hidden_by_sandbox(group),
              format("{} runs in a {} sandbox, whose inside cannot be seen, so nothing can be "
                     "predicted for it",
                     printable(group.info.identity.name), label_of(group.info.sandbox)),
              group.info.sandbox == Sandbox::gvisor ? "Select its pod with --pod." : "");
    refuse_if(
        group.stats.hidden_by_scheduler,
        "the node used another scheduler, whose work cannot be seen, so nothing can be predicted",
        "If it ran for only a part of the trace, choose another part with --from and --to.");
    TraceDemand demand = extractor.demand_around(group.info.id);
    refuse_if(!demand.groups.contains(group.info.id),
              "the trace has so many removed groups that this one was not kept",
              "Narrow the trace to its time with --from and --to.");
    const Predictor predictor(std::move(demand), recorded, group);
    output.write_and_flush(options.output.format->forecast(
        predict(options, changes, predictor, recorded), recorded, output.adapt({})));
    return ExitStatus::done;
}

} // namespace ts
