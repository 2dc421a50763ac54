// A DemandExtractor collects each group's demand from the events of a trace, in bounded memory.
#pragma once

#include "base/id_cache.hpp"
#include "predict/demand/demand.hpp"

#include <unordered_map>

namespace ts {

class GroupTracker;

// These are the budgets of a group, in steps of the simulator. docs/predicting.md explains them.
constexpr std::size_t budget_for_search = 25'000;
constexpr std::size_t budget_for_replay = 400'000;

class DemandExtractor : public EventSink {
public:
    explicit DemandExtractor(std::size_t budget = budget_for_search);
    DemandExtractor(const DemandExtractor&) = delete;
    DemandExtractor& operator=(const DemandExtractor&) = delete;
    ~DemandExtractor() override;

    void accept(const Event& event) override;

    // From now on, the trace's own requests are ignored. The requests of a log go to the sink that
    // this returns, which ignores all other events.
    EventSink& take_requests_from_log();

    // Returns the demand so far of a group and its relatives. It is empty if the group is unknown.
    [[nodiscard]] TraceDemand demand_around(GroupId id);

private:
    struct Entry {
        std::unique_ptr<GroupTracker> tracker;
        std::vector<GroupId> descendants = {};
    };
    struct LogSink : EventSink {
        explicit LogSink(DemandExtractor& extractor) : owner(extractor) {}
        void accept(const Event& event) override;
        DemandExtractor& owner;
    };

    template <typename What> void apply(Entry& entry, const Event& event, const What& what);
    void accept_for_all_groups(const Event& event);
    void add_group(const GroupState& state, Time time);
    void remove_group(GroupId id, Time time, bool is_removed);
    void bound_memory();

    std::size_t full_budget_;
    std::size_t budget_; // This shrinks if there are many groups.
    Host host_;
    Duration unix_offset_{};
    Time now_;
    bool has_started_ = false;
    LogSink log_sink_{*this};
    bool uses_log_ = false;

    std::unordered_map<GroupId, Entry> groups_;
    IdCache<Entry> cache_;
    std::map<GroupId, std::unique_ptr<GroupTracker>> ended_;
    std::size_t events_since_check_ = 0;
    std::vector<std::uint64_t> slices_by_phase_;
};

} // namespace ts
