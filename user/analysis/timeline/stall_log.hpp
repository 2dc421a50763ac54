// A StallLog is a listener that keeps every stall and episode, with the requests that met them.
#pragma once

#include "analysis/detect/listener.hpp"

#include <deque>
#include <map>

namespace ts {

// There can be millions of these, so the fields are small. A value that does not fit is clamped.
struct LoggedStall {
    using Microseconds = std::chrono::duration<std::uint32_t, std::micro>;

    Time start;
    Time end;
    Microseconds frozen{};
    Microseconds slowest_request{};
    std::uint32_t requests = 0; // This many overlapped the stall.
    std::uint16_t runnable = 0;
    std::uint16_t cpus = 0;
    bool truncated = false;

    static LoggedStall of(const Stall& stall);
};

struct LoggedEpisode {
    Time start;
    Time end;
    std::uint64_t requests = 0;
};

struct GroupStalls {
    std::deque<LoggedStall> stalls;
    std::deque<LoggedEpisode> episodes;
    Duration stalled{};
    bool dropped = false; // There was no room, so both lists are empty.
};

class StallLog : public Listener {
public:
    // If all groups together have more than `max_stalls`, the least stalled groups are dropped.
    explicit StallLog(std::size_t max_stalls = 3'000'000) : max_stalls_(max_stalls) {}

    void on_stall(const GroupInfo& group, const Stall& stall) override;
    void on_episode(const GroupInfo& group, const Episode& episode) override;
    void on_request(const GroupInfo& group, const Request& request) override;

    [[nodiscard]] const GroupStalls& find(GroupId id) const;

private:
    struct RequestEnd {
        Time end;
        Duration latency{};
    };

    struct Entry {
        GroupStalls kept;
        // These requests may have ended in a stall that is still open.
        std::vector<RequestEnd> since_last_stall;
    };

    void drop_one_group();

    std::size_t max_stalls_;
    std::size_t stalls_ = 0;
    std::map<GroupId, Entry> groups_;
};

} // namespace ts
