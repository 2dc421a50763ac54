// The demand that a trace shows: for each group, when work arrived, how much, and how parallel.
#pragma once

#include "predict/demand/cpu_burst.hpp"
#include "simulator/setup.hpp"

#include <map>

namespace ts {

// From the best down. With no limit and no switches, use is seen only every 100 ms.
enum class DemandSource : std::uint8_t { switches, grants, readings };

struct Demand {
    GroupId id = 0;
    Identity identity;
    Time start;
    Time end;
    Limit first_limit;
    std::vector<simulator::LimitChange> changes;
    std::optional<Time> refill_phase; // the last before the time range, or else the first in it

    DemandSource detail = DemandSource::switches;
    std::vector<simulator::Job> jobs;
    std::uint32_t threads = 0; // that the jobs can use
    std::uint32_t at_once = 0; // that they were seen to use
    bool can_divide = false;   // some work was done while all of the threads were busy
    std::size_t guessed = 0;   // jobs that arrived then, at a time that did not show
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
    // Once the stream has ended.
    [[nodiscard]] const TraceDemand& trace_demand() const { return trace_demand_; }

private:
    class Follower;

    void on_snapshot(const Event& event, const event::Snapshot& snapshot);
    void adopt(const GroupState& state, Time time);
    void dismiss(GroupId id, Time time);
    void finish(Time time);

    TraceDemand trace_demand_;
    bool started_ = false;
    bool begun_ = false;
    std::map<GroupId, std::unique_ptr<Follower>> followers_;
    std::vector<std::uint64_t> slices_by_phase_;
};

} // namespace ts
