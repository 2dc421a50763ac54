// Meters keeps a Meter for each container on the node, and for each other group with a limit. The
// stalls come from the analyzer, and the runs from the probes' run log.
#pragma once

#include "analysis/detect/listener.hpp"
#include "sizing/meter.hpp"

#include <functional>
#include <map>
#include <unordered_map>

namespace ts::sizing {

class ReadingSink {
public:
    virtual ~ReadingSink() = default;
    // This comes before the group's first reading, and again whenever the group changes.
    virtual void on_sized_group(const GroupInfo& group, Time time) = 0;
    virtual void on_reading(const GroupInfo& group, const Reading& reading) = 0;
    virtual void on_sizing_end(const GroupInfo& group, Time time) = 0;
};

class Meters : public Listener {
public:
    // A run is counted only if it is added within this time after it began.
    static constexpr Duration delay = std::chrono::milliseconds(1500);

    // The sink gets each group's figures every second.
    explicit Meters(ReadingSink& sink) : sink_(sink) {}

    // A run counts for every meter at or above its cgroup, so its cgroup's path is needed.
    void set_path(GroupId cgroup, std::string path);
    void forget_path(GroupId cgroup);
    // Returns false if the path of the run's cgroup is not known.
    bool add_run(const CpuRun& run);
    // The meters wait for the runs after this time.
    void set_runs_known_until(Time time);
    // Leaves out the time up to `time`, because runs were lost.
    void distrust_until(Time time) { distrusted_until_ = std::max(distrusted_until_, time); }

    void on_start(Time start, const Host& host) override;
    void on_caveats(const std::vector<std::string>& caveats) override;
    void on_loss(Time time, const Losses& lost) override;
    Time on_time(Time now) override;
    void on_group(const GroupInfo& group, Time time) override;
    void on_removal(const GroupInfo& group, Time time) override;
    void on_limit(const GroupInfo& group, Time time) override;
    void on_stall(const GroupInfo& group, const Stall& stall) override;
    void on_open_stall(const GroupInfo& group, const Stall& stall,
                       const std::optional<Freeze>& freeze) override;

private:
    struct Entry {
        GroupInfo group;
        Meter meter;
    };
    using MetersById = std::unordered_map<GroupId, std::vector<Meter*>>;

    void erase_if(Time time, const std::function<bool(const GroupInfo&)>& test);

    ReadingSink& sink_;
    Time start_;
    Time distrusted_until_;
    std::optional<Time> runs_known_until_;
    bool stalls_are_hidden_ = false;
    std::map<GroupId, Entry> entries_;
    std::unordered_map<GroupId, std::string> paths_;
    // These say which meters get a cgroup's runs and a group's stalls. They are filled on demand.
    MetersById run_meters_;
    MetersById stall_meters_;
};

// Returns whether a group's limit is one that a user sets for a workload. A pod's is only a sum.
bool can_be_sized(const GroupInfo& group);

} // namespace ts::sizing
