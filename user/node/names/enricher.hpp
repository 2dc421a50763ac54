// Adds names, labels and language runtimes to a live stream of events. It sends a Renamed event
// when any of them becomes known later.
#pragma once

#include "node/names/cpu_request.hpp"
#include "node/runtimes/detector_thread.hpp"

#include <functional>

namespace ts {

class NameEnricher : public EventSink {
public:
    // Processes are inspected only in the groups for which `is_selected` returns true.
    NameEnricher(NameResolver& resolver, const CpuMount& mount,
                 std::function<bool(GroupId)> is_selected, EventSink& sink);

    void accept(const Event& event) override;

private:
    struct Entry {
        Identity identity;
        Time next_check;
        Duration check_interval{};
        std::optional<Range> request = {};
    };

    Entry& update_entry(GroupId id, const std::string& path, Time time);
    Identity resolve_other_cgroup(const NamedCgroup& cgroup);
    // This is kept out of accept(), which then costs most events only a few instructions.
    [[gnu::noinline]] void enrich(const Event& event);
    void on_snapshot(const Event& event, const event::Snapshot& snapshot);
    void recheck_groups(Time time);
    void rename(GroupId id, Entry& entry, Identity identity, Time time);
    void rename_others(GroupId except, Time time);

    NameResolver& resolver_;
    CpuMount mount_;
    RuntimeDetectorThread detector_;
    std::function<bool(GroupId)> is_selected_;
    EventSink& sink_;
    // The descending order puts children first.
    std::map<GroupId, Entry, std::greater<>> groups_;
    std::uint64_t names_version_ = 0;
};

} // namespace ts
