// A SampleMerger adds samples to a stream of events, each at its own time and with its names.
//
// The names are nearly always ready when the stream gets to a sample. If they are not, the sample
// and the events after it wait in memory, while the ring buffers are still being read.
#pragma once

#include "capture/translate/record.hpp"
#include "symbols/symbolizer.hpp"
#include "symbols/tables/kernel_symbols.hpp"

#include <deque>
#include <functional>

namespace ts {

class SampleMerger : public EventSink {
public:
    // After this long, a sample goes on without the names of its program.
    static constexpr Duration max_wait = std::chrono::seconds(3);

    struct Sources {
        // Returns the selected groups that contain a cgroup, or nothing if the cgroup is not known.
        std::function<std::optional<std::vector<GroupId>>(GroupId)> groups_of;
        std::function<std::shared_ptr<symbols::Job>(symbols::RawStack)> name;
        symbols::KernelSymbols& kernel;
    };

    SampleMerger(Sources sources, EventSink& sink) : sources_(std::move(sources)), sink_(sink) {}

    // Takes a ts_sample_record. Call this before the stream reaches the sample's time.
    void add(RecordBytes record);
    void add_lost(std::uint64_t samples) { lost_ += samples; }

    // The End event waits for all names, but not for longer than max_wait.
    void accept(const Event& event) override;
    // Passes on the events that have nothing to wait for any more.
    void release();
    [[nodiscard]] bool is_holding_events() const { return !held_.empty(); }

private:
    struct Pending {
        Time time;
        GroupId member = 0;
        std::vector<GroupId> groups;
        std::shared_ptr<const Thread> thread;
        Stack stack; // It has only the kernel's frames so far.
        std::shared_ptr<symbols::Job> job;
    };

    void hold_samples_before(Time time);
    void send(Pending& sample);

    Sources sources_;
    EventSink& sink_;
    std::deque<Pending> ahead_; // The stream has not reached these yet. They are in time order.
    std::deque<std::variant<Event, std::unique_ptr<Pending>>> held_;
    std::optional<Time> time_; // This is the time of the last event that was accepted.
    std::uint64_t lost_ = 0;
};

} // namespace ts
