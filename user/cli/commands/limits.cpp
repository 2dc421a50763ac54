#include "output/json/limits.hpp"
#include "app/event_source.hpp"
#include "app/selector_resolution.hpp"
#include "base/clock.hpp"
#include "base/format.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "node/cgroup/cgroup_files.hpp"
#include "node/host_info.hpp"
#include "node/runtimes/detector.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

struct Settings {
    SelectorOptions select;
    std::string host_root;
    OutputOptions output;
    std::optional<Duration> interval;
    bool watch = false;
    std::optional<Duration> duration;
    std::optional<std::size_t> top;
    std::optional<std::int64_t> request;
    std::optional<std::int64_t> limit;
    std::optional<Duration> period;

    [[nodiscard]] bool json() const { return output.format == Format::json; }
};

class Node {
public:
    explicit Node(const Settings& settings)
        : mount_(find_host_mount(settings.host_root)),
          selection_(selection_on_node(settings.select, mount_)),
          host_(describe_host(settings.host_root)), resolver_(settings.host_root, host_.name) {
        host_.cgroup_version = mount_.version;
    }

    LimitTree read(bool warn_if_unmatched) {
        const std::vector<CgroupReading> cgroups = read_cgroups(mount_, resolver_, true);
        for (const std::string& sentence :
             warn_if_unmatched ? unmatched_among(selection_, cgroups) : std::vector<std::string>())
            warn(sentence);
        LimitTree tree = limit_tree(cgroups, selection_, host_);
        // The true root has no limit's files on v2, and on v1 no path.
        tree.sees_whole_node = mount_.top == "/" && !cgroups.empty() && !cgroups[0].limit.quota &&
                               (mount_.version == 1 || !cgroups[0].weight);
        return tree;
    }

    [[nodiscard]] std::optional<CpuStat> counters(const LimitRow& row) const {
        return read_counters(mount_, {row.cgroup.id, row.cgroup.identity.path});
    }

    // From the reading that the row holds to now.
    std::optional<CpuStat> advance(LimitRow& row) const {
        const auto before = std::exchange(row.counters, counters(row));
        return before && row.counters ? std::optional(row.counters->since(*before)) : std::nullopt;
    }

    [[nodiscard]] const CpuMount& mount() const { return mount_; }

private:
    CpuMount mount_;
    Selection selection_;
    Host host_;
    NameResolver resolver_;
};

void for_each_row(LimitTree& tree, const std::function<void(LimitRow&)>& action) {
    for (LimitRow& row : tree.rows) {
        action(row);
        std::ranges::for_each(row.merged_limits, action);
    }
}

std::string show_once(const Settings& settings) {
    Node node(settings);
    LimitTree tree = node.read(true);
    tree.interval = tree.rows.empty() ? Duration() : settings.interval.value_or(1s);
    const Time start = now();
    if (tree.interval.count() > 0)
        for_each_row(tree, [&](LimitRow& row) { node.advance(row); });
    RuntimeDetector finder(node.mount());
    for (LimitRow& row : tree.rows)
        row.cgroup.identity.runtimes = finder.find(row.cgroup.identity.path);
    if (tree.interval.count() > 0) {
        std::this_thread::sleep_for(start + tree.interval - now());
        for_each_row(tree, [&](LimitRow& row) { row.counters = node.advance(row); });
    }
    return settings.json() ? limits_json(tree) : limits_text(tree);
}

Duration sampling_step(const LimitTree& tree) {
    Duration step = 1s;
    for (const LimitRow& row : tree.rows)
        step = std::min(step, row.cgroup.limit.quota ? row.cgroup.limit.period : 100ms);
    return tree.rows.empty() ? 100ms : std::max<Duration>(step, 10ms);
}

// A row's twin can throttle when it does not.
std::optional<CpuStat> sample(const Node& node, LimitRow& row) {
    auto change = node.advance(row);
    for (LimitRow& merged_limit : row.merged_limits) {
        if (const auto other = node.advance(merged_limit); change && other) {
            change->throttled_periods =
                std::max(change->throttled_periods, other->throttled_periods);
            change->throttled = std::max(change->throttled, other->throttled);
        }
    }
    return change;
}

void watch(const Settings& settings, Output& output) {
    Node node(settings);
    Signals signals;
    LimitTree tree = node.read(true);
    const Duration step = sampling_step(tree);
    const bool alone = tree.rows.size() == 1;
    inform(format("Sampled, not traced: use as a share of the limit, read every {} and out of "
                  "step with the kernel's periods.\n{}",
                  format_duration(step),
                  alone ? format("{}, limit {}. Throttled time is a sum over CPUs.",
                                 printable(tree.rows[0].cgroup.identity.name),
                                 format_limit(tree.rows[0].cgroup.limit))
                        : "A ! marks a sample in which a period was throttled."));
    const Time end = settings.duration ? now() + *settings.duration : Time::max();
    for_each_row(tree, [&](LimitRow& row) { node.advance(row); });
    for (Time due = now(); due < end && !signals.asked_to_end();) {
        std::vector<Samples> groups;
        groups.reserve(tree.rows.size());
        for (const LimitRow& row : tree.rows)
            groups.push_back({&row, {}});
        for (const Time last = std::min(end, due + settings.interval.value_or(1s));
             due < last && !signals.asked_to_end();) {
            due = std::max(due + step, now() + step / 2);
            std::this_thread::sleep_for(due - now());
            for (std::size_t i = 0; i < groups.size(); ++i) {
                const auto change = sample(node, tree.rows[i]);
                if (change && settings.json())
                    output.write(sample_json(tree.rows[i], *change, now(), unix_offset()));
                else if (change && alone)
                    output.write(
                        sample_text(tree.rows[i], *change, to_wall_time(now(), unix_offset())));
                else if (change)
                    groups[i].changes.push_back(*change);
            }
            output.flush();
        }
        if (!settings.json() && !alone)
            output.write(sawtooth_text(groups, settings.top.value_or(5),
                                       to_wall_time(now(), unix_offset())));
        output.flush();

        // Groups come and go, and limits change.
        std::map<GroupId, std::optional<CpuStat>> readings;
        for_each_row(tree, [&](LimitRow& row) { readings[row.cgroup.id] = row.counters; });
        tree = node.read(false);
        for_each_row(tree, [&](LimitRow& row) { row.counters = readings[row.cgroup.id]; });
    }
}

std::string convert(const Settings& settings) {
    if (settings.select != SelectorOptions{} || settings.watch || settings.interval)
        throw Error(ExitStatus::usage, "--request and --limit only convert, and look at no cgroup",
                    "To see the node's limits, leave them out.");
    if (!settings.request && !settings.limit)
        throw Error(ExitStatus::usage, "--period needs --limit");
    if (settings.limit && settings.request > settings.limit)
        throw Error(ExitStatus::usage, "Kubernetes refuses a request that is above the limit");
    if (settings.limit > 1'000'000'000)
        throw Error(ExitStatus::usage, "--limit: that is more than the kernel takes");
    const Conversion conversion{settings.request, settings.limit, settings.period.value_or(100ms)};
    return settings.json() ? conversion_json(conversion) : conversion_text(conversion);
}

ExitStatus run(const Settings& settings) {
    check_source({}, settings.output);
    if ((settings.duration || settings.top) && !settings.watch)
        throw Error(ExitStatus::usage, "--duration and --top are for --watch",
                    "Without it, counters are read over --interval.");
    if (settings.watch && settings.interval == Duration())
        throw Error(ExitStatus::usage, "--watch needs an --interval above 0");
    Output output(settings.output.path);
    if (settings.request || settings.limit || settings.period)
        output.write(convert(settings));
    else if (settings.watch)
        watch(settings, output);
    else
        output.write(show_once(settings));
    output.flush();
    return ExitStatus::done;
}

} // namespace

Command limits_command() {
    using Text = const std::string&;
    const auto settings = std::make_shared<Settings>();
    Command command;
    command.name = "limits";
    command.summary =
        "Every limit on the node, with its request and counters; needs no root and no BPF";
    add_selectors(command, settings->select, settings->host_root);
    command.add("View",
                {{"--interval", "TIME", "how long to count for (default 1s); 0 for no counters",
                  [=](Text text) { settings->interval = parse_seconds(text); }},
                 {"--watch", "", "sample the counters about once a period, and draw them",
                  [=](Text /*none*/) { settings->watch = true; }},
                 {"--duration", "TIME", "how long to watch for",
                  [=](Text text) { settings->duration = parse_run_time(text); }},
                 {"--top", "N", "how many groups to draw (default 5)",
                  [=](Text text) { settings->top = parse_positive(text); }}});
    command.add("Converting to what the kubelet and the runtime would write",
                {{"--request", "CPU", "a container's request: 300m",
                  [=](Text text) { settings->request = parse_millicores(text); }},
                 {"--limit", "CPU", "its limit",
                  [=](Text text) { settings->limit = parse_millicores(text); }},
                 {"--period", "TIME", "the node's period (default 100ms)",
                  [=](Text text) { settings->period = parse_period(text); }}});
    add_output_options(command, settings->output);
    command.examples = {
        {"throttlescope limits", "what there is to see, also inside a container"},
        {"throttlescope limits --pod shop/checkout --watch", "the sawtooth, with no tracing"},
        {"throttlescope limits --request 300m --limit 1200m", "the cgroup files for those"}};
    command.run = [=] { return run(*settings); };
    return command;
}

} // namespace ts
