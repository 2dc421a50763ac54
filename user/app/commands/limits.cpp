#include "app/commands/limits.hpp"

#include "app/caveat_notices.hpp"
#include "app/selector_resolution.hpp"
#include "base/clock.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "domain/merged_limits.hpp"
#include "node/cgroup/cgroup_files.hpp"
#include "node/host_info.hpp"
#include "node/runtimes/detector.hpp"
#include "output/format.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

void for_each_row(LimitTree& tree, const std::function<void(LimitRow&)>& action) {
    for (LimitRow& row : tree.rows) {
        action(row);
        std::ranges::for_each(row.merged_limits, action);
    }
}

void copy_counters(LimitTree& from, LimitTree& to) {
    std::map<GroupId, std::optional<CpuStat>> readings;
    for_each_row(from, [&](LimitRow& row) { readings[row.cgroup.id] = row.counters; });
    for_each_row(to, [&](LimitRow& row) { row.counters = readings[row.cgroup.id]; });
}

class CgroupReader {
public:
    explicit CgroupReader(const LimitsOptions& options)
        : mount_(find_host_mount(options.host_root)),
          selection_(selection_on_node(options.select, mount_)),
          host_(describe_host(options.host_root)), resolver_(options.host_root, host_.name) {
        host_.cgroup_version = mount_.version;
    }

    LimitTree read(bool warn_if_unmatched) {
        cgroups_ = read_cgroups(mount_, selection_, resolver_, true);
        for (const std::string& sentence :
             warn_if_unmatched ? unmatched_among(selection_, cgroups_) : std::vector<std::string>())
            warn(sentence);
        LimitTree tree = build();
        const std::size_t already_apart = kept_apart_.size();
        for (const LimitRow& row : tree.rows) {
            for (const LimitRow& outer : row.merged_limits) {
                if (!has_processes(row) && has_processes(outer))
                    keep_apart(outer);
            }
        }
        if (kept_apart_.size() > already_apart)
            return build();
        return tree;
    }

    // Builds the tree again from the last reading.
    [[nodiscard]] LimitTree build() const {
        LimitTree tree = limit_tree(cgroups_, selection_, host_, kept_apart_);
        // In a container, the top of the mount is not the node's root cgroup. The node's root has
        // no limit, and on cgroup v2 it has no weight either.
        tree.sees_whole_node = mount_.top == "/" && !cgroups_.empty() && !cgroups_[0].limit.quota &&
                               (mount_.version == 1 || !cgroups_[0].weight);
        return tree;
    }

    // Gives a merged limit its own row from now on, if much of the work that it did between two
    // readings was outside the container.
    void compare_work(const LimitRow& outer, const std::optional<CpuStat>& all,
                      const std::optional<CpuStat>& inside) {
        if (all && all->usage && inside && inside->usage &&
            is_much_outside(*all->usage - *inside->usage, *all->usage, outer.cgroup.limit))
            keep_apart(outer);
    }

    void detect_runtimes(LimitTree& tree) {
        RuntimeDetector detector(mount_);
        std::set<GroupId> shown;
        for_each_row(tree, [&](LimitRow& row) { shown.insert(row.cgroup.id); });
        for (CgroupReading& cgroup : cgroups_) {
            if (shown.contains(cgroup.id))
                cgroup.identity.runtimes = detector.find(cgroup.identity.path);
        }
    }

    [[nodiscard]] std::optional<CpuStat> counters(const LimitRow& row) const {
        return read_counters(mount_, {row.cgroup.id, row.cgroup.identity.path});
    }

    // Stores a new reading in the row, and returns the change since the row's last reading.
    std::optional<CpuStat> advance(LimitRow& row) const {
        const auto before = std::exchange(row.counters, counters(row));
        return before && row.counters ? std::optional(row.counters->since(*before)) : std::nullopt;
    }

private:
    void keep_apart(const LimitRow& outer) { kept_apart_.insert(outer.cgroup.id); }

    [[nodiscard]] bool has_processes(const LimitRow& row) const {
        bool found = false;
        walk_cgroups(mount_, row.cgroup.identity.path,
                     [&](const Cgroup& /*one*/, const Fd& folder) {
                         found = found || !read_processes(folder).empty();
                         return !found;
                     });
        return found;
    }

    CpuMount mount_;
    Selection selection_;
    Host host_;
    NameResolver resolver_;
    std::vector<CgroupReading> cgroups_;
    std::set<GroupId> kept_apart_;
};

LimitTree read_once(const LimitsOptions& options) {
    CgroupReader reader(options);
    LimitTree tree = reader.read(true);
    const Duration interval = tree.rows.empty() ? Duration() : options.interval.value_or(1s);
    const Time start = now();
    if (interval.count() > 0)
        for_each_row(tree, [&](LimitRow& row) { reader.advance(row); });
    reader.detect_runtimes(tree);
    if (interval.count() > 0) {
        std::this_thread::sleep_for(start + interval - now());
        for_each_row(tree, [&](LimitRow& row) { row.counters = reader.advance(row); });
    }
    for (const LimitRow& row : tree.rows) {
        for (const LimitRow& outer : row.merged_limits)
            reader.compare_work(outer, outer.counters, row.counters);
    }
    // The processes and the counters can show that a pod and its container need a row each.
    LimitTree result = reader.build();
    result.interval = interval;
    copy_counters(tree, result);
    return result;
}

Duration sampling_step(const LimitTree& tree) {
    Duration step = 1s;
    for (const LimitRow& row : tree.rows)
        step = std::min(step, row.cgroup.limit.quota ? row.cgroup.limit.period : 100ms);
    return tree.rows.empty() ? 100ms : std::max<Duration>(step, 10ms);
}

// A limit that is merged into a row can throttle when the row's own limit does not.
std::optional<CpuStat> sample(CgroupReader& reader, LimitRow& row) {
    auto change = reader.advance(row);
    for (LimitRow& merged_limit : row.merged_limits) {
        if (const auto other = reader.advance(merged_limit); change && other) {
            reader.compare_work(merged_limit, other, change);
            change->throttled_periods =
                std::max(change->throttled_periods, other->throttled_periods);
            change->throttled = std::max(change->throttled, other->throttled);
        }
    }
    return change;
}

void announce_watch(const LimitTree& tree, Duration step) {
    inform(format("Sampled, not traced. Usage is read every {} and shown as a share of the limit. "
                  "The samples are not aligned with the kernel's periods.",
                  format_duration(step)));
    if (tree.rows.size() == 1)
        inform(format("{}, limit {}. Throttled time is a sum over CPUs.",
                      printable(tree.rows[0].cgroup.identity.name),
                      format_limit(tree.rows[0].cgroup.limit)));
    else
        inform("A ! marks a sample in which a period was throttled.");
}

void watch(const LimitsOptions& options, Output& output) {
    CgroupReader reader(options);
    Signals signals;
    LimitTree tree = reader.read(true);
    const Duration step = sampling_step(tree);
    announce_watch(tree, step);
    warn_of_caveats(tree.host.caveats);
    const std::unique_ptr<SampleWriter> writer =
        options.output.format->samples(output, options.view, tree.rows.size() == 1);
    const Time end = options.duration ? now() + *options.duration : Time::max();
    for_each_row(tree, [&](LimitRow& row) { reader.advance(row); });
    for (Time due = now(); due < end && !signals.exit_requested() && !output.is_closed();) {
        for (const Time last = std::min(end, due + options.interval.value_or(1s));
             due < last && !signals.exit_requested();) {
            due = std::max(due + step, now() + step / 2);
            std::this_thread::sleep_for(due - now());
            for (LimitRow& row : tree.rows) {
                if (const auto change = sample(reader, row))
                    writer->write_sample(row, *change, now(), unix_offset());
            }
            output.flush();
        }
        writer->end_interval(to_wall_time(now(), unix_offset()));
        output.flush();

        // The tree is read again, because groups are added and removed, and limits change.
        LimitTree next = reader.read(false);
        warn_of_caveats(describe_host(options.host_root).caveats);
        copy_counters(tree, next);
        tree = std::move(next);
    }
}

ContainerResources resources_to_convert(const LimitsOptions& options) {
    refuse_if(options.select != SelectorOptions{} || options.watch || options.interval,
              "--request and --limit only convert values, and do not look at any cgroup",
              "To see the node's limits, leave them out.");
    refuse_if(!options.request && !options.limit, "--period needs --limit");
    refuse_if(options.limit && options.request > options.limit,
              "Kubernetes refuses a CPU request that is above the limit");
    refuse_if(options.limit > 1'000'000'000, "--limit: that is more than the kernel takes");
    return {options.request, options.limit, options.period.value_or(100ms)};
}

} // namespace

ExitStatus run_limits(const LimitsOptions& options) {
    check_source({}, options.output);
    refuse_if((options.duration || options.view.top) && !options.watch,
              "--duration and --top are for --watch",
              "Without --watch, the counters are measured over --interval.");
    refuse_if(options.watch && options.interval == Duration(),
              "--watch needs an --interval above 0");
    const Format& chosen = *options.output.format;
    Output output(options.output.path);
    if (options.request || options.limit || options.period)
        output.write(chosen.conversion(resources_to_convert(options), output.adapt(options.view)));
    else if (options.watch)
        watch(options, output);
    else
        output.write(chosen.limits(read_once(options), output.adapt(options.view)));
    output.flush();
    return ExitStatus::done;
}

} // namespace ts
