// What happened when, in bounded memory: totals in bins throughout, and every finding in segments,
// of which those furthest from a group's worst stalls are the first to be dropped.
#pragma once

#include "analysis/detect/results.hpp"

#include <array>
#include <deque>
#include <map>

namespace ts {

struct Bin {
    // By length: up to 1 ms, and then doubling. The last has all that are longer.
    static constexpr std::size_t lengths = 12;

    Duration used{};
    Duration stalled{};
    Duration frozen{};
    std::uint32_t peak_millicores = 0; // of any one period
    std::uint32_t runnable = 0;
    std::array<std::uint32_t, lengths> stalls{}; // that began here

    void merge(const Bin& other);
};

struct TimelineEvents {
    std::vector<Period> periods;
    std::vector<std::pair<Time, Duration>> pool;
    std::vector<Grant> grants;
    std::vector<Throttle> throttles; // a twin's too
    std::vector<Stall> stalls;
    std::vector<Freeze> freezes;
    std::vector<std::pair<Time, std::uint32_t>> runnable;

    [[nodiscard]] std::size_t size() const;
};

// Holds what began in it.
struct Segment {
    Time start;
    Time end;
    Duration worst{}; // the longest stall that it helps to explain
    bool dropped = false;
    TimelineEvents events = {};
};

struct GroupTimeline {
    std::size_t first_bin = 0;
    std::deque<Bin> bins;
    std::vector<std::pair<Time, Limit>> limits;
    std::deque<Segment> segments;

    // All that is kept of what overlaps that time.
    [[nodiscard]] TimelineEvents between(Time start, Time end) const;
};

class Timeline {
public:
    static constexpr std::size_t max_bins = 100'000; // over all groups
    static constexpr std::size_t max_findings = 200'000;

    void begin(Time start) { start_ = oldest_ = start; }

    GroupTimeline& of(GroupId id) { return groups_[id]; }
    Bin& bin_at(GroupTimeline& group, Time time);
    // Adds to that measure, in each bin, its share of the stretch.
    void spread(GroupTimeline& group, Time start, Time end, Duration Bin::*measure);
    // To add one finding to. Null if that time has been dropped.
    TimelineEvents* events_at(GroupTimeline& group, Time time);
    static void raise_priority(GroupTimeline& group, Time start, Time end, Duration stall);

    // Drops segments until the rest fit. Those from `spared` on stay, and are not counted.
    void trim(Time spared);
    void forget_before(Time time);

    [[nodiscard]] Time start() const { return start_; }
    [[nodiscard]] Duration bin_width() const { return width_; }
    [[nodiscard]] const GroupTimeline& find(GroupId id) const;
    // The bins of that time, as `cells` equal ones. Times are shared out, and the rest is not.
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
