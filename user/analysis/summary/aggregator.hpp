// An Aggregator adds the results up into one summary for each interval, and one for the whole
// trace.
#pragma once

#include "analysis/detect/listener.hpp"
#include "analysis/summary/summary.hpp"

#include <functional>
#include <unordered_map>

namespace ts {

class Aggregator : public Listener {
public:
    // If more groups than this are removed, the least stalled ones are dropped and counted as lost.
    static constexpr std::size_t max_removed_groups = 2048;

    // The last interval ends with the trace, so it can be very short.
    using IntervalHandler = std::function<void(const Summary& interval, bool last)>;

    Aggregator() = default; // This computes only the total.
    Aggregator(Duration interval, IntervalHandler handler)
        : interval_(interval), handler_(std::move(handler)) {}

    // Makes the profiles keep the time of each sample. Call it before the stream begins.
    void keep_sample_times() { profile_room_->keeps_times = true; }

    // Returns the total. Call it after the stream has ended.
    Summary take_total();
    // Returns the total of the intervals that have ended, without the groups that were removed.
    [[nodiscard]] Summary total_so_far() const;

    void on_start(Time start, const Host& host) override;
    void on_clock(Duration unix_offset) override { unix_offset_ = unix_offset; }
    void on_caveats(const std::vector<std::string>& caveats) override;
    void on_loss(Time time, const Losses& lost) override;
    void on_lost_samples(std::uint64_t samples) override;
    void on_end(Time time, const event::End& end) override;
    Time on_time(Time now) override;

    void on_group(const GroupInfo& group, Time time) override;
    void on_removal(const GroupInfo& group, Time time) override;
    void on_limit(const GroupInfo& group, Time time) override;
    void on_cpu_time(const GroupInfo& group, Time time, Duration used) override;
    void on_usage(const GroupInfo& group, Time time, const ThreadUsage& use) override;
    void on_neighbour_wait(const GroupInfo& group, const event::NeighbourWait& neighbour,
                           const std::shared_ptr<const Identity>& cgroup) override;
    void on_runnable(const GroupInfo& group, Time time, std::uint32_t threads) override;
    void on_throttle(const GroupInfo& group, const Throttle& throttle) override;
    void on_stall(const GroupInfo& group, const Stall& stall) override;
    void on_freeze(const GroupInfo& group, const Freeze& freeze) override;
    void on_grant(const GroupInfo& group, const Grant& grant) override;
    void on_period(const GroupInfo& group, const Period& period) override;
    void on_episode(const GroupInfo& group, const Episode& episode) override;
    void on_request(const GroupInfo& group, const Request& request) override;
    void on_sample(const GroupInfo& group, const StackSample& sample) override;
    void on_open_stall(const GroupInfo& group, const Stall& stall,
                       const std::optional<Freeze>& freeze) override;

private:
    struct Entry {
        GroupSummary total; // This covers the time up to the start of this interval.
        GroupStats interval;
        // An open stall is shown in this interval, but the total counts it only when it ends.
        GroupStats open;
        // This is when the group appeared or the interval began, whichever is later.
        Time since;
        Time limit_changed_at;
        Time allowance_until; // The allowance has been added up to this time.
        UsageTimes peak;      // This is the current peak of load.
        Duration peak_length{};
        Duration counted_in_long_run{}; // This is a part of the peak's time stalled.
        // These are for the usage in each 100 ms of a group with no limit.
        Time window_start;
        Duration window_cpu{};
        // These are for the usage in each period, or in each run of short periods.
        Time last_period_end;
        Duration rate_window{};
        Duration rate_window_cpu{};
    };

    Entry& entry_of(const GroupInfo& group);
    GroupStats& stats(const GroupInfo& group) { return entry_of(group).interval; }
    static void add_allowance(Entry& entry, Time time);
    static void count_long_run(Entry& entry);
    static void end_peak(Entry& entry);
    [[nodiscard]] Duration min_rate_window() const;
    void end_rate_window(Entry& entry) const;
    [[nodiscard]] Duration within_interval(Time start, Time end) const;
    void close(Entry& entry, Time time);
    void close_interval(Time time, bool last);
    static void trim(std::vector<GroupSummary>& groups, Losses& lost);

    Duration interval_{};
    IntervalHandler handler_;
    Duration unix_offset_{};
    Summary total_; // Until the end, these two summaries hold only the removed groups.
    Summary current_;
    std::vector<std::string>
        caveats_; // These apply now. A summary has all that applied in its time.
    std::shared_ptr<ProfileRoom> profile_room_ = std::make_shared<ProfileRoom>();
    std::unordered_map<GroupId, Entry> entries_;
    Entry* last_entry_ = nullptr; // Consecutive events often belong to the same group.
};

} // namespace ts
