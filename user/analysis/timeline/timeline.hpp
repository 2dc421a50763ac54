// A Timeline records what happened when, in bounded memory. Bins hold totals for the whole trace,
// and segments hold the individual events. The segments that are furthest from a group's worst
// stalls are dropped first.
#pragma once

#include "analysis/detect/results.hpp"

#include <array>
#include <deque>
#include <map>

namespace ts {

struct Bin {
    // Stalls are counted by length. The first bucket ends at 1 ms, and the bounds then double. The
    // last bucket holds all longer stalls.
    static constexpr std::size_t lengths = 12;

    Duration used{};
    Duration stalled{};
    Duration frozen{};
    std::uint32_t peak_millicores = 0; // This is the highest usage of any one period.
    std::uint32_t runnable = 0;
    std::uint32_t periods = 0; // A period is counted in the bin that holds its middle.
    std::uint32_t exhausted_periods = 0;
    Duration slowest_request{}; // It is the slowest of those that began in this bin.
    std::array<std::uint32_t, lengths> stalls{}; // These stalls began in this bin.

    void raise_peak(Duration cpu_time, Duration span);
    void merge(const Bin& other);
};

struct TimelineRequest {
    Time start;
    Duration latency{};
    bool met_stall_or_backlog = false;
};

struct TimelineEvents {
    // A segment keeps only this many requests, and those are its slowest.
    static constexpr std::size_t max_requests = 20;

    std::vector<Period> periods;
    std::vector<std::pair<Time, Duration>> pool;
    std::vector<Grant> grants;
    std::vector<Throttle> throttles; // This includes the throttles of merged limits.
    std::vector<Stall> stalls;
    std::vector<Freeze> freezes;
    std::vector<std::pair<Time, std::uint32_t>> runnable;
    std::vector<TimelineRequest> requests;

    [[nodiscard]] std::size_t size() const;
};

// A Segment holds the events that began in it.
struct Segment {
    Time start;
    Time end;
    Duration longest_stall{}; // This is the longest stall that the segment helps to explain.
    bool dropped = false;
    TimelineEvents events = {};
};

struct GroupTimeline {
    std::size_t first_bin = 0;
    std::deque<Bin> bins;
    std::vector<std::pair<Time, Limit>> limits;
    std::deque<Segment> segments;
    Time usage_known_until;

    // Returns all the kept events that overlap the range.
    [[nodiscard]] TimelineEvents between(Time start, Time end) const;
};

class Timeline {
public:
    static constexpr std::size_t max_bins = 100'000; // This is the total for all groups.
    static constexpr std::size_t max_events = 200'000;

    void begin(Time start) { start_ = oldest_ = start; }

    GroupTimeline& of(GroupId id) { return groups_[id]; }
    Bin& bin_at(GroupTimeline& group, Time time);
    // Adds to `measure` in each bin the part of the range that falls in that bin.
    void spread(GroupTimeline& group, Time start, Time end, Duration Bin::*measure);
    // Divides the CPU time evenly over the range, and raises the peak of each bin.
    void add_usage(GroupTimeline& group, Time start, Time end, Duration used);
    // Returns the place to add one event, or null if the segment for that time has been dropped.
    TimelineEvents* events_at(GroupTimeline& group, Time time);
    static void raise_priority(GroupTimeline& group, Time start, Time end, Duration stall);

    // Drops segments until the rest fit. Segments from `keep_from` on are kept, and are not
    // counted.
    void trim(Time keep_from);
    void drop_before(Time time);

    [[nodiscard]] Time start() const { return start_; }
    [[nodiscard]] Duration bin_width() const { return width_; }
    [[nodiscard]] const GroupTimeline& find(GroupId id) const;
    // Returns the range as `cells` equal bins. Durations are divided in proportion, but peaks and
    // counts are not.
    [[nodiscard]] std::vector<Bin> resample(GroupId id, Time start, Time end,
                                            std::size_t cells) const;

private:
    [[nodiscard]] std::size_t index_of(Time time) const;
    void widen_bins();

    Time start_;
    Time oldest_;
    Duration width_ = std::chrono::milliseconds(100);
    std::map<GroupId, GroupTimeline> groups_;
    std::size_t bins_ = 0;
    std::size_t added_since_trim_ = 0;
};

} // namespace ts
