// Translator turns the probes' records, which must be in time order, into events. It does no I/O
// and reads no clock.
#pragma once

#include "capture/requests/request_tracker.hpp"
#include "capture/translate/runnable_tracker.hpp"
#include "capture/translate/thread_accounting.hpp"

namespace ts {

class Translator {
public:
    Translator(KernelModel model, bool sees_every_slice, EventSink& sink);

    void apply(RecordBytes record);

    // Emits the changes that are still pending, and advances the time. No later event will be
    // earlier than `time`.
    void advance_to(Time time);

    // Declares that records were dropped at the current time.
    void on_dropped_records(std::uint64_t records);

    // Removes the cgroups that were known at `began` and are not in `existing`.
    using Addresses = std::unordered_map<GroupId, std::uint64_t>;
    void prune(const Addresses& existing, Time began);

    [[nodiscard]] Time time() const { return time_; }
    [[nodiscard]] bool has_group(GroupId id);
    std::vector<GroupState> group_states();
    std::vector<ts_cgroup> unlimited_groups();

    // Returns the groups that have been found to need a state dump since the last call.
    std::vector<ts_cgroup> take_groups_to_dump();

    // Returns the cgroups whose threads have had records since the last call.
    std::vector<GroupId> take_seen_members();
    std::vector<GroupId> groups_containing(GroupId member);
    void mute(const std::vector<GroupId>& members);
    void unmute_all();

    std::vector<NamedCgroup> named_cgroups();
    CgroupTree& tree() { return tree_; }
    ThreadAccounting& accounting() { return accounting_; }
    // The records of sockets go there directly, and not through apply().
    RequestTracker& requests() { return requests_; }

private:
    void on_name(const ts_name_record& record);
    void on_runnable_scan(CgroupNode& node, RecordBytes record);
    void emit_counted_grants(CgroupNode& node, const ts_scan_record& scan);
    void on_bandwidth(CgroupNode* node, const ts_bandwidth_record& record);
    void on_queue(CgroupNode& node, const ts_queue_record& record);
    void mark_seen(CgroupNode* member);
    void on_switch(CgroupNode& member, const ts_task_record& record);
    void on_late_charge(CgroupNode& node, const ts_queue_record& record);
    void on_unthrottle(CgroupNode& node, const ts_queue_record& record);

    void add_group(CgroupNode& node, const ts_bandwidth_record& record);
    void set_limit(CgroupNode& node, const ts_bandwidth_record& record);
    void remove_group(CgroupNode& node);
    void reset_after_loss(CgroupNode& node);
    void on_missed_probe(CgroupNode& node);
    void on_late_record(const CgroupNode* node, const ts_header& header);
    void update_runtime(CgroupNode& node, Cpu cpu, Duration balance, Duration charged,
                        bool after_distribution = false);
    void emit_grant(CgroupNode& node, Cpu cpu, GrantKind kind, Duration amount);

    template <typename What> void emit(const CgroupNode& node, What what) {
        sink_.accept({time_, node.id, std::move(what)});
    }

    bool throttles_tasks_;
    RuntimeBalance::State state_while_running_;
    EventSink& sink_;
    CgroupTree tree_;
    RunnableTracker runnable_tracker_;
    ThreadCache threads_;
    ThreadAccounting accounting_;
    RequestTracker requests_;
    std::vector<GroupId> seen_members_;
    Time time_; // This never goes back, even for a record that arrived too late to be sorted.
    Time last_record_time_;
    std::unordered_map<GroupId, ts_cgroup> needs_dump_;
};

} // namespace ts
