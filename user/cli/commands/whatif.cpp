#include "analysis/summary/aggregator.hpp"
#include "app/event_source.hpp"
#include "app/selector_resolution.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/goals.hpp"
#include "output/text/forecast.hpp"

#include <utility>

namespace ts {
namespace {

constexpr std::size_t max_settings = 100;

struct Settings {
    SourceOptions trace;
    OutputOptions output;
    std::vector<std::optional<std::int64_t>> limits;
    std::vector<Duration> periods;
    std::vector<Duration> bursts;
    std::vector<std::uint32_t> threads;
    std::vector<Condition> goals;
};

template <typename Value, typename Parse> auto append_to(std::vector<Value>& values, Parse parse) {
    return [&values, parse](const std::string& list) {
        auto words = split(list, ',');
        if (words.empty())
            words.emplace_back();
        for (const std::string_view word : words)
            values.push_back(static_cast<Value>(parse(std::string(trim(word)))));
    };
}

// Every combination.
std::vector<Change> changes_in(const Settings& settings) {
    std::vector<Change> changes(1);
    const auto multiply = [&](const auto& values, const auto& set) {
        if (values.empty())
            return;
        if (changes.size() * values.size() > max_settings)
            throw Error(ExitStatus::usage,
                        format("those lists make more than {} settings", max_settings),
                        "To search, use --goal.");
        for (const Change& before : std::exchange(changes, {})) {
            for (const auto& value : values)
                set(changes.emplace_back(before), value);
        }
    };
    multiply(settings.limits, [](Change& change, auto value) { change.millicores = value; });
    multiply(settings.periods, [](Change& change, auto value) { change.period = value; });
    multiply(settings.bursts, [](Change& change, auto value) { change.burst = value; });
    multiply(settings.threads, [](Change& change, auto value) { change.threads = value; });
    if (!settings.goals.empty() &&
        (changes.size() > 1 ||
         (!settings.limits.empty() && !settings.bursts.empty() && !settings.threads.empty())))
        throw Error(ExitStatus::usage,
                    "--goal goes with one value for each option, and needs one left to search",
                    "It searches the limit, the burst and the threads, if they are not given.");
    return changes;
}

// The worst of those that were asked for, rather than a limit above them.
const GroupSummary& choose(const Summary& recorded, const SelectorOptions& select) {
    const Selection selection = selection_for(select, {{}, "/sys/fs/cgroup"});
    std::vector<const GroupSummary*> groups;
    for (const GroupSummary& group : recorded.groups) {
        if (selection.selectors.empty() || selection.matches(group.info.identity))
            groups.push_back(&group);
    }
    if (recorded.groups.empty())
        throw Error(ExitStatus::usage, "the trace has no such group to predict for",
                    "throttlescope report lists those that it has.");
    if (groups.empty())
        groups.push_back(&recorded.groups.front());
    if (groups.size() > 1)
        inform(format("Of {} groups, this is for the worst. Choose another with --container, "
                      "--unit or --cgroup.",
                      groups.size()));
    return *groups.front();
}

ExitStatus run(const Settings& settings) {
    if (settings.trace.files.empty())
        throw Error(ExitStatus::usage, "whatif needs a trace",
                    "Make one with: throttlescope record -o app.trace --switches --duration 1m");
    if (lower_case(settings.output.path).ends_with(".html"))
        throw Error(ExitStatus::usage, "whatif makes no page", "For one, use report --predict.");
    check_source(settings.trace, settings.output);
    const std::vector<Change> changes = changes_in(settings);
    Output output(settings.output.path);
    Aggregator aggregator;
    DemandExtractor extractor;
    analyse(settings.trace, aggregator, output, &extractor);
    const Summary recorded = aggregator.take_total();
    const Predictor predictor(extractor.trace_demand(), recorded,
                              choose(recorded, settings.trace.select));

    Forecast forecast = predictor.check();
    if (!settings.goals.empty()) {
        solve_goals(settings.goals, predictor, changes.front(), forecast);
    } else if (changes.front() != Change()) {
        for (const Change& change : changes)
            forecast.predictions.push_back(predictor.predict(change));
    } else {
        inform("This is only the replay. Add --limit, --period, --burst, --threads or --goal.");
    }
    const Style style{output.wants_colour(), output.width()};
    output.write(settings.output.format == Format::json
                     ? forecast_json(forecast)
                     : forecast_heading(forecast, style) + forecast_text(forecast, style));
    output.flush();
    return ExitStatus::done;
}

} // namespace

Command whatif_command() {
    const auto settings = std::make_shared<Settings>();
    Command command;
    command.name = "whatif";
    command.summary = "A trace's demand under another limit, period, burst or number of threads";
    command.operand = "FILE";
    command.add(
        "Changing (each takes a list, with commas)",
        {{"--limit", "CPU", "the limit: 1800m, 2, none", append_to(settings->limits, parse_limit)},
         {"--period", "TIME", "its period; the millicores stay the same",
          append_to(settings->periods, parse_period)},
         {"--burst", "TIME", "unused quota that it may save up",
          append_to(settings->bursts, parse_duration)},
         {"--threads", "N", "how many threads work at once",
          append_to(settings->threads, parse_threads)},
         goal_option(settings->goals, "find the least limit, the least burst and the threads that "
                                      "each meet this, such as 'delay.p99<10ms'; repeats")});
    add_selectors(command, settings->trace.select, settings->trace.host_root);
    command.remove({"--pid", "--host-root"});
    add_file_options(command, settings->trace);
    command.add(command.options.back().section,
                {{"--duration", "TIME", "or after this long", [=](const std::string& text) {
                      settings->trace.duration = parse_run_time(text);
                  }}});
    add_output_options(command, settings->output);
    command.examples = {
        {"throttlescope whatif app.trace --limit 1,2,none", "the same demand under three limits"},
        {"throttlescope whatif app.trace --threads 1,2,4", "what fewer threads gain, and cost"},
        {"throttlescope whatif node.trace --container app --goal 'delay.p99<10ms'",
         "the least change that meets a goal, ready to paste"}};
    command.run = [=] { return run(*settings); };
    return command;
}

} // namespace ts
