#include "app/commands/rightsize.hpp"

#include "analysis/summary/verdict.hpp"
#include "app/assessing.hpp"
#include "app/batch_report.hpp"
#include "app/selector_resolution.hpp"
#include "app/selector_suggestions.hpp"
#include "base/clock.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/format.hpp"
#include "output/sizing/wording.hpp"
#include "rightsize/from_traces.hpp"
#include "rightsize/prometheus/queries.hpp"
#include "rightsize/prometheus/state_metrics.hpp"
#include "sizing/meters.hpp"

#include <unistd.h>

namespace ts {
namespace {

using namespace std::chrono_literals;
using namespace rightsize;

constexpr Duration default_window = 7 * 24h;

void check_options(const RightsizeOptions& options) {
    const SourceOptions& source = options.source;
    const bool has_url = !options.connection.url.host.empty();
    refuse_if(has_url == !source.files.empty(),
              has_url ? "rightsize reads either traces or --prometheus, and not both"
                      : "rightsize needs traces, or the URL of a Prometheus",
              "Write `rightsize traces/` or `rightsize --prometheus http://prometheus:9090`.");
    for (const std::string& file : source.files)
        refuse_if(file.starts_with("http://") || file.starts_with("https://"),
                  "a URL needs --prometheus before it");
    for (const std::string& file : options.object_files)
        refuse_if(
            file != "-" && is_same_file(file, options.output.path),
            format("-o: the results would overwrite {}, which --workloads reads", quote(file)));
    refuse_shared_standard_input({source.files, source.logs.files, options.object_files});
    refuse_if(!has_url && !options.prometheus_option.empty(),
              format("{} needs --prometheus", options.prometheus_option));
    if (!has_url)
        return;
    check_destinations(source, options.output);
    for (const std::string& file : {options.connection.token_file, options.connection.ca_file})
        refuse_if(!file.empty() && is_same_file(file, options.output.path),
                  format("-o: the results would overwrite {}", quote(file)));
    refuse_if(!options.connection.ca_file.empty() && !options.connection.url.is_https,
              "--ca-file needs a URL that begins with https://");
    refuse_if(source.from.has_value(), "--from is for traces",
              "Use --window, and --to for its end.");
    refuse_if(source.to && source.to->kind == TimeSpec::Kind::after_start,
              format("--to: {} counts from the start of a trace",
                     quote(source.to ? source.to->typed : "")),
              "Write it like -2h or 2026-03-01T12:00:00Z.");
    refuse_if(!source.logs.files.empty(), "--request-log is for traces");
    refuse_if(!source.select.cgroups.empty(),
              "--cgroup is for traces, because the metrics have no paths");
    for (const Condition& goal : options.goals.all_conditions())
        refuse_if(goal.field_name() != "stalled_share",
                  format("the goal {} cannot be judged from Prometheus", quote(goal.text())),
                  "The shadow limits give only the time stalled, as in 'stalled_share<1%'. Other "
                  "goals need traces.");
}

std::vector<Identity> identities_of(const std::vector<Workload>& workloads) {
    std::vector<Identity> identities;
    identities.reserve(workloads.size());
    for (const Workload& workload : workloads)
        identities.push_back(workload.identity);
    return identities;
}

void check_goal_names(const std::vector<Workload>& workloads, const Goals& goals) {
    for (const std::string& pattern : goals.unmatched_among(identities_of(workloads)))
        warn(format(
            "--goal-for: {} matches nothing. In Kubernetes, write NAMESPACE or NAMESPACE/WORKLOAD.",
            quote(pattern)));
}

Plan plan_for(std::vector<Workload> workloads, const ClusterObjects& objects,
              const RightsizeOptions& options, Duration min_data) {
    for (Workload& workload : workloads)
        add_owner(workload, objects);
    return make_plan(std::move(workloads), options.goals,
                     {min_data, options.adds_limits, options.allows_burstable});
}

void read_object_files(const RightsizeOptions& options, ClusterObjects& objects) {
    for (const std::string& file : options.object_files)
        read_objects(file, objects);
}

void write(const Plan& plan, const RightsizeOptions& options, Output& output) {
    output.write_and_flush(options.output.format->sizing(plan, output.adapt(options.view)));
}

void add_trace(TraceWorkloads& workloads, const Goals& goals, const Summary& summary,
               DemandExtractor& extractor) {
    std::map<const std::vector<Condition>*, std::vector<const GroupSummary*>> by_goal;
    for (const GroupSummary& group : summary.groups) {
        if (sizing::can_be_sized(group.info))
            by_goal[&goals.conditions_for(group.info.identity)].push_back(&group);
        else if (is_trouble(verdict_of(group, summary.complete())))
            warn(format("{} stalls, but it is a whole pod or a sandbox, which only `report` covers",
                        quote(group.info.identity.name)));
    }
    for (const auto& [conditions, groups] : by_goal) {
        const Assessments assessments =
            assess_groups(extractor, summary, groups, {.goals = *conditions, .for_sizing = true});
        for (const GroupSummary* group : groups)
            workloads.add(summary, *group, assessments.at(group->info.id));
    }
}

ExitStatus size_from_traces(const RightsizeOptions& options, const ClusterObjects& objects) {
    const SourceOptions source = find_and_check_traces(options.source, options.output);
    Output output(options.output.path);
    TraceWorkloads workloads;
    return report_many(
        source, {},
        [&](const MultiTrace& traces, const SourceOptions& /*source*/) {
            if (source.select == SelectorOptions())
                check_goal_names(workloads.workloads(), options.goals);
            Plan plan =
                plan_for(workloads.workloads(), objects, options, options.min_data.value_or(1min));
            plan.traces = traces.traces().size();
            write(plan, options, output);
        },
        [&](const Summary& summary, DemandExtractor& extractor) {
            add_trace(workloads, options.goals, summary, extractor);
        });
}

std::int64_t end_of_window(const std::optional<TimeSpec>& to, std::int64_t present) {
    if (!to)
        return present;
    const WallTime last(present * 1s);
    const WallTime end = to->kind == TimeSpec::Kind::before_end
                             ? last - to->value
                             : resolve_wall_time(*to, last - 24h + 1s, last);
    refuse_if(end > last + 5min, format("--to: {} is in the future", quote(to->typed)),
              format("On the server's clock, it is {}.", format_date_and_time(last)));
    return std::clamp<std::int64_t>(end.time_since_epoch() / 1s, 0, present);
}

void keep_selected(std::vector<Workload>& workloads, const SelectorOptions& select) {
    const Selection selection = selection_in_trace(select);
    const std::vector<Identity> seen = identities_of(workloads);
    for (const Selector& selector : selection.selectors) {
        if (std::ranges::none_of(seen, [&](const Identity& one) { return selector.matches(one); }))
            warn(unmatched_text(selector, seen));
    }
    std::erase_if(workloads, [&](const Workload& one) {
        return !selection.selectors.empty() && !selection.matches(one.identity);
    });
}

void report_problems(const prometheus::Client& client, const ReadResult& result,
                     const ReadOptions& reading) {
    if (result.workloads.empty() && !reading.matchers.empty())
        throw Error(ExitStatus::failed,
                    format("{} has no metrics of `serve --sizing` with {} in that window",
                           client.url(), printable(reading.matchers)),
                    "Run it without --match, or look at the labels of throttlescope_sizing_info.");
    if (result.workloads.empty())
        throw Error(ExitStatus::failed,
                    format("{} has no metrics of `serve --sizing` in that window", client.url()),
                    "Run `throttlescope serve --sizing` on the nodes, or set the chart's value "
                    "`sizing`, and let Prometheus scrape it.");
    for (const std::string& warning : client.warnings())
        warn(format("an answer may be partial, so nothing is lowered. Prometheus says: {}",
                    warning));
    if (result.incomplete_hours > 0)
        warn(format("some series are missing in {}, summed over the workloads. Nothing is lowered "
                    "for those workloads.",
                    format_count(result.incomplete_hours, "hour")));
    if (std::ranges::count(result.workloads, 0U, &Workload::replicas) ==
        std::ssize(result.workloads))
        warn("no workload was running at the end of the window. Prometheus may no longer scrape "
             "the tracers.");
}

// A log, or the kubectl plugin, gets a line from time to time.
std::function<void(double)> progress_for(Duration window) {
    static constexpr Duration interval = 10s;
    return [window, next_line = now() + interval](double share) mutable {
        const std::string line =
            format("Reading {} from Prometheus: {:.0f}%", span_text(window), 100 * share);
        show_status(line);
        if (!supports_escape_codes(STDERR_FILENO) && now() >= next_line) {
            inform(line);
            next_line = now() + interval;
        }
    };
}

ExitStatus size_from_prometheus(const RightsizeOptions& options, const ClusterObjects& from_files) {
    Output output(options.output.path);
    prometheus::Client client(options.connection);
    show_status(format("Connecting to {}", client.url()));
    ReadOptions reading{end_of_window(options.source.to, client.now()),
                        options.window.value_or(default_window),
                        join(options.matchers, ","),
                        {},
                        {}};
    reading.min_data = options.min_data.value_or(std::min<Duration>(24h, reading.window / 2));
    reading.show_progress = progress_for(reading.window);
    ReadResult result = read_workloads(client, reading, options.goals);
    ClusterObjects objects = from_files;
    add_state_metrics(client, reading, result.cluster, objects);
    for (Workload& workload : result.workloads)
        workload.is_complete &= client.warnings().empty();
    clear_status();
    report_problems(client, result, reading);
    check_goal_names(result.workloads, options.goals);
    keep_selected(result.workloads, options.source.select);
    Plan plan = plan_for(std::move(result.workloads), objects, options, reading.min_data);
    plan.window = reading.window;
    plan.end = WallTime(reading.end * 1s);
    write(plan, options, output);
    return client.warnings().empty() ? ExitStatus::done : ExitStatus::failed;
}

} // namespace

ExitStatus run_rightsize(const RightsizeOptions& options) {
    if (options.prints_rules) {
        check_destinations({}, options.output);
        Output(options.output.path).write_and_flush(recording_rules());
        return ExitStatus::done;
    }
    check_options(options);
    ClusterObjects objects;
    read_object_files(options, objects);
    return options.source.files.empty() ? size_from_prometheus(options, objects)
                                        : size_from_traces(options, objects);
}

} // namespace ts
