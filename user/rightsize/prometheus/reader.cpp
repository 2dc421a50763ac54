#include "rightsize/prometheus/reader.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/pods/owner.hpp"
#include "rightsize/history.hpp"
#include "rightsize/prometheus/description.hpp"
#include "rightsize/prometheus/queries.hpp"

#include <bitset>

namespace ts::rightsize {
namespace {

using namespace std::chrono_literals;
using prometheus::Series;
using prometheus::Steps;
using sizing::ladder;

// These keep each answer small, and so the memory that it needs.
constexpr std::size_t max_steps_in_query = 24;
constexpr std::size_t max_points_in_answer = 300'000;

// An hour is used only if all these figures and all the steps of the ladder have a value.
constexpr Figure required_figures[] = {Figure::observed, Figure::cpu,    Figure::busiest,
                                       Figure::peak,     Figure::hidden, Figure::stalled,
                                       Figure::serious};

struct HourInProgress {
    Hour hour;
    std::bitset<16> figures;
    std::bitset<ladder.size()> ladder_steps;

    [[nodiscard]] bool has(Figure figure) const {
        return figures[static_cast<std::size_t>(figure)];
    }
    [[nodiscard]] bool is_whole() const {
        return ladder_steps.all() &&
               std::ranges::all_of(required_figures, [&](Figure one) { return has(one); });
    }
};

struct Entry {
    Workload workload;
    std::int64_t described_at = 0;
    std::set<std::optional<std::int64_t>> running_limits = {};
    History history = {};
    std::vector<HourInProgress> hours = {};
};

void raise(double& kept, double value) {
    kept = std::max(kept, std::min(value, 1e9));
}

// A series can come twice, from two servers that evaluate the rules. So no value is ever added.
void put(Entry& entry, Figure figure, const Series& series, const Series::Point& point) {
    HourInProgress& slot = entry.hours[point.step];
    slot.figures.set(static_cast<std::size_t>(figure));
    Hour& hour = slot.hour;
    const double share = std::clamp(point.value, 0.0, 1.0);
    const auto has_todays_limit = [&] {
        return limit_in(series) == millicores_in(entry.workload.limit) ||
               entry.running_limits.contains(limit_in(series));
    };
    const auto startup = [&]() -> sizing::Startup& {
        return hour.startup ? *hour.startup : hour.startup.emplace(sizing::Startup{0, 1});
    };
    switch (figure) {
    case Figure::observed:
        return raise(hour.observed_seconds, point.value);
    case Figure::cpu:
        return raise(hour.cpu_seconds, point.value);
    case Figure::busiest:
        return raise(hour.busiest_cores, point.value);
    case Figure::peak:
        return raise(hour.peak_cores, std::min(point.value, 1e4));
    case Figure::hidden:
        return raise(hour.hidden_share, share);
    case Figure::startup_cpu:
        return raise(startup().cpu_seconds, point.value);
    case Figure::startup_cores:
        return raise(startup().cores, std::min(point.value, 1e4));
    case Figure::stalled:
        hour.has_other_limit |= !has_todays_limit();
        if (has_todays_limit() && share > hour.stalled_share) {
            hour.stalled_share = share;
            hour.worst_replica = series.label("group");
        }
        return;
    case Figure::serious:
        return raise(hour.serious_share, has_todays_limit() ? share : 0);
    case Figure::shadow:
    case Figure::description:
        return;
    }
}

void put_shadows(Entry& entry, const Series& series) {
    const auto step = static_cast<std::size_t>(
        std::ranges::find(ladder, amount_in(series, "limit_cores").value_or(0)) - ladder.begin());
    for (const Series::Point& point : series.points) {
        if (step == ladder.size())
            return;
        entry.hours[point.step].ladder_steps.set(step);
        raise(entry.hours[point.step].hour.shadow_shares[step], std::min(point.value, 1.0));
    }
}

// A Deployment and a CronJob can have the same name, and then share their series.
void note_kind(Workload& workload, const Workload& replica) {
    const std::string_view one = owner_kind_of(workload.identity);
    const std::string_view other = owner_kind_of(replica.identity);
    workload.owner.is_ambiguous |= !one.empty() && !other.empty() && one != other;
}

class Reader {
public:
    Reader(prometheus::Client& client, const ReadOptions& options)
        : client_(client), options_(options) {
        const std::int64_t seconds = std::max<std::int64_t>(options.window / 1s, 1);
        const std::int64_t count = (seconds + 3599) / 3600;
        const std::int64_t spacing = (seconds + count - 1) / count;
        steps_ = {options.end - (count - 1) * spacing, spacing, static_cast<std::size_t>(count)};
    }

    ReadResult run(const Goals& goals) {
        read_running_replicas();
        // The latest hours come first, because they have today's settings.
        for (std::size_t to = steps_.count; to > 0;) {
            const std::size_t most = std::clamp<std::size_t>(
                max_points_in_answer / (ladder.size() * (entries_.size() + 1)), 1,
                max_steps_in_query);
            const std::size_t from = to - std::min(to, most);
            read_from_rules_or_metrics(steps_.part(from, to));
            to = from;
        }
        for (auto& [name, entry] : entries_) {
            Workload& workload = entry.workload;
            entry.history.conclude(workload, goals.goal_for(workload.identity), options_.min_data);
            result_.workloads.push_back(std::move(workload));
        }
        return std::move(result_);
    }

private:
    [[nodiscard]] QueryScope scope(bool uses_rules) const {
        return {options_.matchers, steps_.spacing, uses_rules};
    }

    // If the replicas differ, today's limit is the lowest one. Two scrapers can give one pod two
    // values of `instance`, but only a pod's name is unique in the cluster.
    void read_running_replicas() {
        using Replicas = std::map<std::pair<std::string, std::string>, Workload>;
        std::map<std::string, Replicas> running;
        const auto add = [&](const Series& series) {
            result_.cluster.add(series);
            Workload replica = workload_described_by(series);
            const std::string_view node =
                replica.is_in_kubernetes() ? "" : series.label("instance");
            Replicas& replicas = running[replica.name];
            replicas.emplace(std::pair(node, series.label("group")), std::move(replica));
        };
        client_.query(scope(false).select("throttlescope_sizing_info"), {options_.end}, add);
        for (const auto& [name, replicas] : running) {
            const auto lowest = std::ranges::min_element(replicas, {}, [](const auto& one) {
                return std::pair(millicores_in(one.second.limit).value_or(INT64_MAX),
                                 !one.second.request);
            });
            Entry& entry = entries_.emplace(name, Entry{lowest->second, INT64_MAX}).first->second;
            for (const auto& [key, replica] : replicas) {
                entry.running_limits.insert(millicores_in(replica.limit));
                note_kind(entry.workload, replica);
            }
            entry.workload.replicas = static_cast<std::uint32_t>(replicas.size());
            entry.workload.has_other_limits = entry.running_limits.size() > 1;
        }
    }

    std::vector<double> count_workloads(const Steps& steps, bool uses_rules) {
        std::vector<double> counts(steps.count);
        client_.query(format("count(count by (workload_id) ({}))",
                             query_for(Figure::observed, scope(uses_rules))),
                      steps, [&](const Series& series) {
                          for (const Series::Point& point : series.points)
                              counts[point.step] = point.value;
                      });
        return counts;
    }

    // The rules may have been added later than the metrics, and may be kept for longer. They always
    // lack the workloads of the last few minutes.
    void read_from_rules_or_metrics(const Steps& steps) {
        if (steps.spacing != 3600 || !rules_keep_labels_of(options_.matchers))
            return read(steps, false);
        const std::vector<double> in_rules = count_workloads(steps, true);
        const std::vector<double> in_metrics = count_workloads(steps, false);
        const auto source_of = [&](std::size_t step) {
            return in_rules[step] + in_metrics[step] == 0
                       ? std::nullopt
                       : std::optional(in_rules[step] >= 0.95 * in_metrics[step]);
        };
        for (std::size_t to = steps.count, from = to; to > 0; to = from) {
            const std::optional<bool> uses_rules = source_of(to - 1);
            while (from > 0 && source_of(from - 1) == uses_rules)
                --from;
            if (uses_rules)
                read(steps.part(from, to), *uses_rules);
        }
    }

    void read_descriptions(const Steps& steps, bool uses_rules) {
        client_.query(query_for(Figure::description, scope(uses_rules)), steps,
                      [&](const Series& series) {
                          result_.cluster.add(series);
                          if (series.points.empty())
                              return;
                          Entry& entry = entries_[std::string(series.label("workload_id"))];
                          if (const std::int64_t time = steps.time_of(series.points.back().step);
                              time > entry.described_at) {
                              entry.described_at = time;
                              entry.workload = workload_described_by(series);
                          }
                          note_kind(entry.workload, workload_described_by(series));
                      });
    }

    void read(const Steps& steps, bool uses_rules) {
        constexpr Figure figures[] = {Figure::observed,     Figure::cpu,    Figure::busiest,
                                      Figure::peak,         Figure::hidden, Figure::stalled,
                                      Figure::serious,      Figure::shadow, Figure::startup_cpu,
                                      Figure::startup_cores};
        read_descriptions(steps, uses_rules);
        for (auto& [name, entry] : entries_)
            entry.hours.assign(steps.count, {});
        const auto done = static_cast<double>(options_.end - steps.time_of(steps.count - 1)) /
                          static_cast<double>(steps.spacing);
        for (double part = 0; const Figure figure : figures) {
            options_.show_progress(
                (done + part++ / std::size(figures) * static_cast<double>(steps.count)) /
                static_cast<double>(steps_.count));
            client_.query(query_for(figure, scope(uses_rules)), steps, [&](const Series& series) {
                const auto found = entries_.find(series.label("workload_id"));
                if (found == entries_.end())
                    return;
                if (figure == Figure::shadow)
                    return put_shadows(found->second, series);
                for (const Series::Point& point : series.points)
                    put(found->second, figure, series, point);
            });
        }
        for (auto& [name, entry] : entries_)
            add_hours(entry, steps);
    }

    void add_hours(Entry& entry, const Steps& steps) {
        for (std::size_t step = 0; HourInProgress & slot : entry.hours) {
            slot.hour.length = steps.spacing * 1s;
            slot.hour.start = WallTime(steps.time_of(step++) * 1s - slot.hour.length);
            if (slot.is_whole()) {
                entry.history.add(slot.hour);
            } else if (slot.has(Figure::observed)) {
                if (!slot.has(Figure::serious))
                    slot.hour.serious_share = slot.hour.stalled_share.value_or(0);
                entry.history.add_incomplete(slot.hour);
                ++result_.incomplete_hours;
            }
        }
    }

    prometheus::Client& client_;
    const ReadOptions& options_;
    Steps steps_;
    std::map<std::string, Entry, std::less<>> entries_;
    ReadResult result_;
};

} // namespace

ReadResult read_workloads(prometheus::Client& client, const ReadOptions& options,
                          const Goals& goals) {
    return Reader(client, options).run(goals);
}

} // namespace ts::rightsize
