// Turns the probes' records, in time order, into Events. No I/O and no clock.
#pragma once

#include "capture/translate/runnable_tracker.hpp"
#include "capture/translate/thread_accounting.hpp"

namespace ts {

class Translator {
public:
    Translator(KernelModel model, bool sees_every_slice, EventSink& sink);

    void apply(RecordBytes record);

    // Tells what the records so far have left untold. Nothing earlier will be told after this.
    void advance_to(Time time);

    // Records were dropped just now.
    void lose(std::uint64_t records);

    // Forgets cgroups that were known at `began` and are not among the `living`.
    using Addresses = std::unordered_map<GroupId, std::uint64_t>;
    void prune(const Addresses& living, Time began);

    [[nodiscard]] Time time() const { return time_; }
    [[nodiscard]] bool knows(GroupId id);
    std::vector<GroupState> states();
    std::vector<ts_cgroup> unlimited_groups();

    // The groups that only a survey can put right, since the last call.
    std::vector<ts_cgroup> take_doubtful();

    // The cgroups whose threads there has been word of, since the last call.
    std::vector<GroupId> take_members_heard();
    std::vector<GroupId> groups_over(GroupId member);
    void mute(const std::vector<GroupId>& members);
    void unmute_all();

    std::vector<NamedCgroup> others();
    Accounts& accounts() { return accounts_; }

private:
    void on_name(const ts_name_record& record);
    void on_census(Node& node, const ts_census_record& record);
    void on_bandwidth(Node* node, const ts_bandwidth_record& record);
    void on_queue(Node& node, const ts_queue_record& record);
    void hear_of(Node* member);
    void on_switch(Node& member, const ts_task_record& record);
    void on_unthrottle(Node& node, const ts_queue_record& record);

    void introduce(Node& node, const ts_bandwidth_record& record);
    void set_limit(Node& node, const ts_bandwidth_record& record);
    void dismiss(Node& node);
    void interrupt(Node& node);
    void miss(Node& node);
    void observe(Node& node, Cpu cpu, Duration balance, Duration charged, bool offered = false);
    void grant(Node& node, Cpu cpu, GrantKind kind, Duration amount);

    template <typename What> void tell(const Node& node, What what) {
        sink_.accept({time_, node.id, std::move(what)});
    }

    bool parks_threads_;
    Ledger::Since while_running_;
    EventSink& sink_;
    Tree tree_;
    Occupancy occupancy_;
    ThreadCache threads_;
    Accounts accounts_;
    ts_census_record census_{}; // too large to clear for each record
    std::vector<GroupId> members_heard_;
    Time time_;   // never goes back, even for a record that came too late to be sorted
    Time moment_; // the last record's own time
    std::unordered_map<GroupId, ts_cgroup> doubtful_;
};

} // namespace ts
