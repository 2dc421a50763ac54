// Keeps the latest events in memory, and writes those around a long stall as a trace.
#pragma once

#include "analysis/detect/results.hpp"
#include "serve/flight/dump_job.hpp"
#include "serve/flight/flight_stats.hpp"
#include "serve/flight/trigger.hpp"
#include "trace/writer.hpp"

#include <deque>
#include <future>
#include <map>

namespace ts {

struct FlightOptions {
    std::string folder;
    std::vector<Trigger> triggers;
    Duration keep = std::chrono::seconds(60);
    Duration after = std::chrono::seconds(5);
    Duration cool_down = std::chrono::minutes(5);
    std::uint64_t max_memory = 16U << 20U;
    std::uint64_t max_disk = 1U << 30U;
};

// The disk is used from another thread alone, and nothing that goes wrong with it is thrown.
class FlightRecorder : public EventSink {
public:
    using Log = std::function<void(const std::string&)>;

    FlightRecorder(FlightOptions rules, Log log);
    FlightRecorder(const FlightRecorder&) = delete;
    FlightRecorder& operator=(const FlightRecorder&) = delete;
    ~FlightRecorder() override = default;

    void accept(const Event& event) override;
    // A stall or a stop, which may still be going on.
    void consider(const GroupInfo& group, Trigger::On kind, Time start, Time end);
    // Every group, with no cool-down.
    void write_all_groups();

    // Memory is given back a snapshot at a time.
    [[nodiscard]] bool wants_snapshot() const;
    // Starts what is due, and logs what is done.
    void poll();
    // Writes what is waiting now. False if the disk has not taken it by then.
    bool finish(Duration patience);

    [[nodiscard]] FlightStats stats() const;

private:
    // From one snapshot to the next.
    struct Segment {
        Time start;
        History chunks;
        std::uint64_t bytes = 0;
    };

    void keep(trace::Chunk chunk);
    void drop_oldest();
    void add(std::optional<NamedCgroup> group, std::string owner, std::string cause, Time moment);
    void start_batch(Time due_by);
    void collect(Duration patience);

    FlightOptions rules_;
    Log log_;
    trace::Writer writer_;
    std::deque<Segment> segments_;
    Time now_;
    std::map<std::string, Time> cooling_;          // by owner, until then
    std::deque<std::pair<Time, DumpJob>> waiting_; // until then
    std::future<DumpResult> batch_;
    FlightStats stats_;
};

} // namespace ts
