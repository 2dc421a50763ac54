// A SizingFeed gives the meters of `serve --sizing` what the event stream does not have: the runs,
// and the containers with no limit. Those containers are not traced, because
// that would cost far more than their runs do.
#pragma once

#include "capture/capture.hpp"
#include "capture/loader/run_log.hpp"
#include "node/names/enricher.hpp"
#include "sizing/meters.hpp"

namespace ts {

class SizingFeed : private EventSink {
public:
    SizingFeed(Probes& probes, Capture& capture, NameResolver& resolver, const CpuMount& mount,
               sizing::Meters& meters, bool adds_unlimited);
    SizingFeed(const SizingFeed&) = delete;
    SizingFeed& operator=(const SizingFeed&) = delete;
    ~SizingFeed() override = default;

    // Call this before each poll of the capture. Returns how many runs were lost.
    std::uint64_t poll(Time now);

private:
    // The enricher passes on the events about the containers with no limit.
    void accept(const Event& event) override;
    void update_cgroups();
    [[nodiscard]] Time first_run_of(GroupId id) const;
    [[nodiscard]] bool is_traced(GroupId id) const;

    Capture& capture_;
    sizing::Meters& meters_;
    bool adds_unlimited_;
    RunLog log_;
    NameEnricher enricher_;

    std::vector<CpuRun> runs_; // These wait for their cgroup's path.
    Time next_search_;
    Time next_clock_;
    std::uint64_t tree_version_ = 0;
    std::set<GroupId> existed_at_start_;
    std::unordered_map<GroupId, std::string> paths_;
    std::unordered_map<GroupId, GroupInfo> unlimited_;
};

} // namespace ts
