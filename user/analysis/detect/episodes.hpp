// An EpisodeFinder joins one group's stalls into episodes, and says what each request met.
#pragma once

#include "analysis/detect/interval_history.hpp"
#include "analysis/detect/listener.hpp"

namespace ts {

class EpisodeFinder {
public:
    EpisodeFinder(const GroupInfo& group, ListenerRef listener, const Host& host, Time start);

    void begin_stall(Time time, bool began_earlier);
    void end_stall(Time time);
    void grant(Time time, const event::Granted& granted);
    void end_period(Time time);

    // Ends the open episode, and marks it as truncated if its backlog had not cleared. The stall
    // must have been ended first.
    void interrupt(Time time);
    // Counts the open episode from `time` on only, and marks it as truncated.
    void restart(Time time);

    void add_request(Time time, const event::Request& timed);

private:
    [[nodiscard]] bool has_cleared_backlog(Time time) const;
    void extend(Time end);
    void end_episode();
    void report_undecided();
    void report_request(Time time, const event::Request& timed);

    const GroupInfo& group_;
    ListenerRef listener_;
    Duration max_slice_delay_;
    bool has_requests_;
    Time start_;

    std::optional<Episode> episode_;
    std::optional<Time> stalled_since_;
    Time last_stall_end_;
    // The slices since the last stall would last until this time, at the pace of the limit.
    Time busy_until_;

    // These are kept only if the stream has requests.
    IntervalHistory stalls_;
    IntervalHistory episodes_;
    // These requests ended after the open episode's end so far, and it may still grow over them.
    // Or a server logged them during the open stall, which may be about to end.
    std::vector<std::pair<Time, event::Request>> undecided_;
};

} // namespace ts
