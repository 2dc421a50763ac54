// A FlightRecorder keeps the latest events in memory, and writes the events around a long stall as
// a trace.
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

// Only a background thread uses the disk. Disk errors are logged, and are never thrown.
class FlightRecorder : public EventSink {
public:
    using Log = std::function<void(const std::string&)>;

    FlightRecorder(FlightOptions options, Log log);
    FlightRecorder(const FlightRecorder&) = delete;
    FlightRecorder& operator=(const FlightRecorder&) = delete;
    ~FlightRecorder() override = default;

    void accept(const Event& event) override;
    // Tests the triggers on a stall or a freeze, which may still be open.
    void check_triggers(const GroupInfo& group, Trigger::On kind, Time start, Time end);
    // Writes a trace of every group, and ignores the cool-down.
    void write_all_groups();

    // Returns whether a new snapshot is needed. Memory can be freed only from one snapshot to the
    // next.
    [[nodiscard]] bool wants_snapshot() const;
    // Starts writing the traces that are due, and logs those that are finished.
    void poll();
    // Writes all pending traces now. Returns false if the disk does not finish within the timeout.
    bool finish(Duration timeout);

    [[nodiscard]] FlightStats stats() const;

private:
    // A Segment holds the chunks from one snapshot to the next.
    struct Segment {
        Time start;
        History chunks;
        std::uint64_t bytes = 0;
    };

    void store_chunk(trace::Chunk chunk);
    void drop_oldest();
    void add(std::optional<NamedCgroup> group, std::string workload, std::string cause,
             Time trigger_time);
    void start_batch(Time due_by);
    void collect(Duration timeout);

    FlightOptions options_;
    Log log_;
    trace::Writer writer_;
    std::deque<Segment> segments_;
    Time now_;
    // This holds the end of each workload's cool-down.
    std::map<std::string, Time> cool_down_until_;
    std::deque<std::pair<Time, DumpJob>> pending_; // Each job has the time at which it is due.
    std::future<DumpResult> batch_;
    FlightStats stats_;
};

} // namespace ts
