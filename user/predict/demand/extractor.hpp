// A DemandExtractor finds each group's demand in a trace: when work arrived, how much there was,
// and how many threads it used.
#pragma once

#include "predict/demand/cpu_burst.hpp"
#include "simulator/setup.hpp"

#include <map>

namespace ts {

// The most exact source comes first. With no limit and no switches, usage is seen only every 100
// ms.
enum class DemandSource : std::uint8_t { switches, grants, usage_samples };

struct Demand {
    GroupId id = 0;
    Identity identity;
    Time start;
    Time end;
    Limit first_limit;
    std::vector<simulator::LimitChange> changes;
    // This is the last refill before the time range, or else the first refill in it.
    std::optional<Time> refill_phase;

    DemandSource source = DemandSource::switches;
    std::vector<simulator::Job> jobs;
    std::uint32_t threads = 0;        // The jobs can use this many threads.
    std::uint32_t max_concurrent = 0; // The jobs were seen to use this many threads at once.
    bool can_divide = false;          // Some work was done while all the threads were busy.
    // This many jobs arrived while all the threads were busy, so their arrival times are estimates.
    std::size_t estimated_arrivals = 0;
    Duration work{};
    std::vector<Cpu> cpus;

    [[nodiscard]] const Limit& limit() const {
        return changes.empty() ? first_limit : changes.back().limit;
    }
};

struct TraceDemand {
    Host host;
    Time begin;
    Duration unix_offset{};
    Time tick_phase;
    std::map<GroupId, Demand> groups;
};

class DemandExtractor : public EventSink {
public:
    DemandExtractor();
    DemandExtractor(const DemandExtractor&) = delete;
    DemandExtractor& operator=(const DemandExtractor&) = delete;
    ~DemandExtractor() override;

    void accept(const Event& event) override;
    // Returns the demand. Call it after the stream has ended.
    [[nodiscard]] const TraceDemand& trace_demand() const { return trace_demand_; }

private:
    class GroupTracker;

    void on_snapshot(const Event& event, const event::Snapshot& snapshot);
    void add_group(const GroupState& state, Time time);
    void remove_group(GroupId id, Time time);
    void finish(Time time);

    TraceDemand trace_demand_;
    bool started_ = false;
    bool begun_ = false;
    std::map<GroupId, std::unique_ptr<GroupTracker>> trackers_;
    std::vector<std::uint64_t> slices_by_phase_;
};

} // namespace ts
