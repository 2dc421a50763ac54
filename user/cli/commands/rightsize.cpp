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

Duration parse_window(Text text) {
    const Duration window = parse_duration(text);
    refuse_if(window < 10s || window > 400 * 24h,
              format("{} is not between 10s and 400d", quote(text)));
    return window;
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
    std::vector<Condition> conditions;
    goal_option(conditions, {}).set(text.substr(colon + 1));
    goals.add(std::string(trim(text.substr(0, colon))), conditions.front());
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
    add_selectors(command, options->source.select, options->source.host_root);
    command.remove({"--pid", "--host-root"});
    command.add(
        "Sizing",
        {goal_option(options->goals.general,
                     "The goal that each limit should meet (default 'stalled_share<0.1%')."),
         {"--goal-for", "NAME:TEST",
          "Another goal for a namespace or a workload, such as 'batch:stalled_share<50%'. You can "
          "repeat this option.",
          [=](Text text) { add_goal_for(options->goals, text); }},
         {"--workloads", "FILE",
          "Take the exact CPU requests, the kinds and the autoscalers from the output of `kubectl "
          "get deploy,sts,ds,cronjob,hpa -A -o json`.",
          [=](Text text) { options->object_files.push_back(parse_file_name(text)); }},
         {"--min-data", "TIME",
          "Lower nothing with less data than this. The default is 1d or half of the window, and 1m "
          "for traces.",
          [=](Text text) { options->min_data = parse_duration(text); }},
         {"--add-limits", "", "Also recommend a limit for each container that has none.",
          [=](Text /*none*/) { options->adds_limits = true; }},
         {"--allow-burstable", "", "Let the CPU request of a Guaranteed pod differ from its limit.",
          [=](Text /*none*/) { options->allows_burstable = true; }}});
    add_output_options(command, options->output, formats_with(&Format::sizing));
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
