#include "app/commands/rightsize.hpp"

#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/commands/all_commands.hpp"
#include "cli/parser/common_options.hpp"
#include "rightsize/prometheus/queries.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;
using Text = const std::string&;

// The usual hints are for much shorter times.
Duration parse_long_time(Text text) try {
    return parse_duration(text);
} catch (const Error& error) {
    throw Error(error.status(), error.what(), "Write it like 30m, 12h, 7d or 4w.");
}

Duration parse_window(Text text) {
    const Duration window = parse_long_time(text);
    refuse_if(window < 10s || window > 400 * 24h,
              format("{} is not between 10s and 400d", quote(text)));
    return window;
}

Condition parse_goal(Text text) {
    constexpr const char* example = "Write it like 'stalled_share<1%'.";
    refuse_if(text.find_first_of("<>=") == std::string::npos,
              format("{} is not a comparison", quote(text)), example);
    std::vector<Condition> conditions;
    refuse_if(Condition(text, true).is_lower_bound(),
              format("{} is not something that more CPU can achieve", quote(text)), example);
    goal_option(conditions, {}).set(text);
    const Condition& goal = conditions.front();
    if (goal.field_name() == "stalled_share") {
        refuse_if(goal.holds(0.0) == false, format("no limit can meet {}", quote(text)),
                  "For no stalls at all, write 'stalled_share==0'.");
        refuse_if(goal.holds(0.999) == true && text.find('%') == std::string::npos,
                  format("{} allows stalls for all of the time", quote(text)), example);
    }
    return goal;
}

// As with curl, a file keeps a secret out of the list of processes.
void add_headers(std::vector<Label>& headers, Text text) {
    if (!text.starts_with('@'))
        return headers.push_back(prometheus::parse_header(text));
    constexpr std::size_t max_bytes = 64U << 10U;
    const std::optional<std::string> lines = read_file(text.substr(1), max_bytes + 1);
    if (!lines)
        throw Error(ExitStatus::usage, with_reason("cannot read " + quote(text.substr(1)), errno));
    refuse_if(lines->size() > max_bytes, format("{} is larger than 64 KiB", quote(text.substr(1))));
    for (const std::string_view line : split(without_byte_order_mark(*lines), '\n')) {
        if (!trim(line).empty())
            headers.push_back(prometheus::parse_header(line));
    }
}

void add_goal_for(rightsize::Goals& goals, Text text) {
    const std::size_t colon = text.rfind(':');
    refuse_if(colon == std::string::npos || trim(text.substr(0, colon)).empty(),
              format("{} is not a name, a colon and a goal", quote(text)),
              "Write it like 'batch:stalled_share<50%' or 'shop/cart:stalled_share<1%'.");
    const Condition goal = parse_goal(text.substr(colon + 1));
    for (const std::string_view name : split(std::string_view(text).substr(0, colon), ','))
        goals.add(std::string(trim(name)), goal);
}

Option& option_called(Command& command, std::string_view names) {
    return *std::ranges::find(command.options, names, &Option::names);
}

// Other commands write text to a file with these endings, and scripts may depend on that.
void add_outputs(Command& command, OutputOptions& output) {
    add_output_options(command, output, formats_with(&Format::sizing));
    const auto has_format = std::make_shared<bool>(false);
    for (const char* name : {"--format", "--json"}) {
        Option& option = option_called(command, name);
        option.set = [has_format, set = option.set](Text text) {
            *has_format = true;
            set(text);
        };
    }
    Option& path = option_called(command, "-o,--output");
    path.set = [&output, has_format, set = path.set](Text text) {
        set(text);
        for (const auto& [ending, name] :
             {std::pair(".csv", "csv"), {".json", "json"}, {".yml", "kustomize"}}) {
            if (!*has_format && lower_case(text).ends_with(ending))
                output.format = find_format(name);
        }
    };
}

std::vector<Option> prometheus_options(RightsizeOptions& options) {
    prometheus::Connection& connection = options.connection;
    std::vector<Option> list{
        {"--window", "TIME", "How far back to read (default 7d).",
         [&](Text text) { options.window = parse_window(text); }},
        {"--match", "LABEL=VALUE",
         "Read only the series with this label, such as cluster=prod. You can repeat this option.",
         [&](Text text) { options.matchers.push_back(rightsize::parse_matcher(text)); }},
        {"--token-file", "FILE", "Send the bearer token in this file.",
         [&](Text text) { connection.token_file = parse_file_name(text); }},
        {"--header", "TEXT",
         "Send this header, such as 'X-Scope-OrgID: a', or the lines of @FILE. You can repeat this "
         "option.",
         [&](Text text) { add_headers(connection.headers, text); }},
        {"--ca-file", "FILE", "Trust the certificates in this file, instead of the system's.",
         [&](Text text) { connection.ca_file = parse_file_name(text); }},
        {"--timeout", "TIME", "How long to wait for each answer (default 2m).",
         [&](Text text) { connection.timeout = parse_run_time(text); }}};
    for (Option& option : list)
        option.set = [&options, name = option.names, set = option.set](Text text) {
            options.prometheus_option = name;
            set(text);
        };
    list.insert(list.begin(),
                {"--prometheus", "URL",
                 "Read the metrics of `serve --sizing` from Prometheus, Thanos or Mimir.",
                 [&](Text text) { connection.url = prometheus::parse_url(text); }});
    list.push_back({"--print-rules", "",
                    "Only print the recording rules that make the reading quicker.",
                    [&](Text /*none*/) { options.prints_rules = true; }});
    return list;
}

} // namespace

Command rightsize_command() {
    const auto options = std::make_shared<RightsizeOptions>();
    Command command;
    command.name = "rightsize";
    command.summary =
        "Recommend a limit and a CPU request for every workload, from Prometheus or traces";
    command.operand = "[FILE...]";
    command.add("Reading from Prometheus", prometheus_options(*options));
    add_file_options(command, options->source);
    Option& end = option_called(command, "--to");
    end.help = "End at this time. This also sets the end of the window in Prometheus.";
    end.set = [set = end.set](Text text) { set(lower_case(trim(text)) == "now" ? "-0s" : text); };
    add_selectors(command, options->source.select, options->source.host_root);
    command.remove({"--pid", "--host-root"});
    command.add(
        "Sizing",
        {{"--goal", "TEST", "The goal that each limit should meet (default 'stalled_share<0.1%').",
          [=](Text text) { options->goals.general.push_back(parse_goal(text)); }},
         {"--goal-for", "NAME:TEST",
          "Another goal for NAMESPACE or NAMESPACE/WORKLOAD, such as 'batch:stalled_share<50%'. "
          "You can "
          "repeat this option.",
          [=](Text text) { add_goal_for(options->goals, text); }},
         {"--workloads", "FILE",
          "Take the exact CPU requests, the kinds and the autoscalers from the output of `kubectl "
          "get deploy,sts,ds,cronjob,hpa -A -o json`.",
          [=](Text text) { options->object_files.push_back(parse_file_name(text)); }},
         {"--min-data", "TIME",
          "Lower nothing with less data than this. The default is 1d, or half of the window if "
          "that is shorter. For traces, it is 1m.",
          [=](Text text) { options->min_data = parse_long_time(text); }},
         {"--add-limits", "", "Also recommend a limit for each container that has none.",
          [=](Text /*none*/) { options->adds_limits = true; }},
         {"--allow-burstable", "", "Let the CPU request of a Guaranteed pod differ from its limit.",
          [=](Text /*none*/) { options->allows_burstable = true; }}});
    add_outputs(command, options->output);
    command.add("Output",
                {top_option(options->view,
                            "Show only the first N containers of each section in the text.")});
    command.examples = {
        {"throttlescope rightsize --prometheus http://prometheus:9090 --window 7d",
         "Size every workload from the last week."},
        {"throttlescope rightsize --prometheus http://prometheus:9090 --goal-for "
         "'batch:stalled_share<50%'",
         "Let the jobs in the namespace batch stall."},
        {"throttlescope rightsize --prometheus http://prometheus:9090 -n shop --format kustomize",
         "Print the patches for one namespace. Nothing is applied."},
        {"throttlescope rightsize traces/ -o sizes.html",
         "Make a sortable page from a folder of traces."}};
    command.run = [=] { return run_rightsize(*options); };
    return command;
}

} // namespace ts
