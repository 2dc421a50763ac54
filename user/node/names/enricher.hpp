// Puts names, labels and runtimes into a live stream, and sends a Renamed for what comes late.
#pragma once

#include "node/names/resolver.hpp"
#include "node/runtimes/detector_thread.hpp"

#include <functional>

namespace ts {

class NameEnricher : public EventSink {
public:
    // Processes are looked at only in the groups that are `wanted`.
    NameEnricher(NameResolver& resolver, const CpuMount& mount, std::function<bool(GroupId)> wanted,
                 EventSink& sink)
        : resolver_(resolver), detector_(mount), wanted_(std::move(wanted)), sink_(sink) {}

    void accept(const Event& event) override;

private:
    struct Entry {
        Identity identity;
        bool settled = false;
        Time due;
        Duration pause{};
    };

    Entry& learn(GroupId id, const std::string& path, Time time);
    Identity name_other(const NamedCgroup& cgroup);
    void on_snapshot(const Event& event, const event::Snapshot& snapshot);
    void look_again(Time time);
    void rename(GroupId id, Entry& entry, Identity identity, Time time);

    NameResolver& resolver_;
    RuntimeDetectorThread detector_;
    std::function<bool(GroupId)> wanted_;
    EventSink& sink_;
    std::map<GroupId, Entry, std::greater<>> groups_; // children first
};

} // namespace ts
