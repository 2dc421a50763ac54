// A Joiner puts the requests of a log into the events of a trace, in place of the trace's own.
#pragma once

#include "analysis/detect/listener.hpp"
#include "analysis/summary/histogram.hpp"
#include "base/error.hpp"
#include "request_logs/join/join_result.hpp"
#include "request_logs/join/matcher.hpp"

#include <map>

namespace ts::request_logs {

// This error means that the user must select the group that served the requests.
struct AmbiguousGroup : Error {
    using Error::Error;
};

// The Joiner goes between the event filter and the analyzer. It should also be one of the
// analyzer's listeners, because it checks the log's clock against the freezes.
class Joiner : public EventSink, public Listener {
public:
    Joiner(const RequestLog& log, bool has_selectors);

    // Call this before the first event.
    void send_to(EventSink& sink) { sink_ = &sink; }

    // Throws a usage Error if a request could belong to several groups, and none was selected.
    void accept(const Event& event) override;
    void on_freeze(const GroupInfo& group, const Freeze& freeze) override;

    // Call this after the last event. It reads parts of the log again.
    [[nodiscard]] JoinResult result() const;

private:
    struct GroupJoin {
        std::string name;
        std::vector<bool> served;       // This has an entry for each origin.
        const Origin* origin = nullptr; // This is the origin of its latest request.
        // This is true if some of its requests also went to a group beside it.
        bool shares_requests = false;
        Percentiles logged;
        Percentiles measured; // These are the trace's own requests.
        std::vector<WallInterval> freezes;
    };

    void on_snapshot(const Event& event, const event::Snapshot& snapshot);
    void send_requests_until(Time time);
    void send(const Record& record, Time time, Duration age);
    void check_unnamed(const Match& match);
    void count_measured(const Event& event, const event::Request& request);
    GroupJoin& group_join(GroupId id);
    [[nodiscard]] std::optional<ClockFinding> check_clocks() const;
    [[nodiscard]] std::optional<Comparison> compare() const;

    const RequestLog& log_;
    bool has_selectors_;
    EventSink* sink_ = nullptr;
    Matcher matcher_;
    std::optional<SortedRecords::Cursor> cursor_; // The first snapshot sets this.
    Duration unix_offset_{};
    Time time_;
    bool leading_in_ = false;

    JoinResult result_;
    std::map<GroupId, GroupJoin> groups_;
};

} // namespace ts::request_logs
