// A MetricsCollector adds the results up into counters that only increase, so that a scraper can
// compute rates.
#pragma once

#include "analysis/detect/listener.hpp"
#include "base/id_cache.hpp"
#include "serve/metrics/sizing_series.hpp"

#include <array>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>

namespace ts {

// A scraper needs the same bounds from every node, and stores one series for each bound.
using BucketBounds = std::array<double, 9>;
constexpr BucketBounds length_bounds{0.001, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 1};
constexpr BucketBounds latency_bounds{0.0025, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 5};
constexpr BucketBounds use_bounds{0.1, 0.25, 0.5, 0.75, 0.9, 1, 1.25, 1.5, 2};

struct Histogram {
    // The last count is for values above every bound.
    std::array<std::uint64_t, BucketBounds().size() + 1> counts{};
    double sum = 0;

    void add(double value, const BucketBounds& bounds);
    void merge(const Histogram& other);
};

struct Counts {
    Histogram stalls;
    Histogram freezes;
    Histogram period_use;
    Duration stalled{};
    Duration frozen{};
    Duration usage{};
    std::array<std::uint64_t, 3> periods{}; // The index is a PeriodKind.
    std::array<std::uint64_t, 3> grants{};  // The index is a GrantKind.
    std::uint64_t throttled_periods = 0;
    Duration kernel_time{};
    Histogram latency;
    Histogram unread;
    std::array<std::uint64_t, 3> requests{}; // The index is a RequestKind.
    std::uint64_t affected_requests = 0;
    Duration requests_stalled{};

    void merge(const Counts& other);
};

// A Series covers all the groups that have had these labels, so the counters continue when a
// container restarts.
struct Series {
    std::shared_ptr<const std::vector<Label>> labels;
    Counts counts;
    bool has_stalls = false;    // This is false for a limit that is merged into another group.
    std::optional<Limit> limit; // This is set while at least one of the groups exists.
    std::uint32_t peak_runnable = 0;
    bool is_traced = false; // This is false for a container that is only sized.
    std::optional<SizingSeries> sizing;
};

struct MetricsSnapshot {
    Time time;
    Host host;
    Losses lost;
    bool is_sizing = false;
    std::size_t groups = 0;
    std::uint64_t overflowed = 0; // This many groups have had to share the overflow series.
    std::vector<Series> series;
};

class MetricsCollector : public Listener, public sizing::ReadingSink {
public:
    struct Options {
        Duration expiry = std::chrono::minutes(5);
        std::size_t max_series = 2000;
        bool sizing = false;
    };
    using Publish = std::function<void(MetricsSnapshot)>;

    static constexpr Duration interval = std::chrono::seconds(1);

    MetricsCollector(Options options, Publish publish)
        : options_(options), publish_(std::move(publish)) {}

    void on_start(Time start, const Host& host) override;
    void on_caveats(const std::vector<std::string>& caveats) override {
        totals_.host.caveats = caveats;
    }
    void on_loss(Time /*time*/, const Losses& lost) override { totals_.lost += lost; }
    Time on_time(Time now) override;

    void on_group(const GroupInfo& group, Time time) override;
    void on_removal(const GroupInfo& group, Time time) override;
    void on_limit(const GroupInfo& group, Time time) override;
    void on_cpu_time(const GroupInfo& group, Time time, Duration used) override;
    void on_runnable(const GroupInfo& group, Time time, std::uint32_t threads) override;
    void on_throttle(const GroupInfo& group, const Throttle& throttle) override;
    void on_stall(const GroupInfo& group, const Stall& stall) override;
    void on_freeze(const GroupInfo& group, const Freeze& freeze) override;
    void on_grant(const GroupInfo& group, const Grant& grant) override;
    void on_period(const GroupInfo& group, const Period& period) override;
    void on_request(const GroupInfo& group, const Request& request) override;
    void on_open_stall(const GroupInfo& group, const Stall& stall,
                       const std::optional<Freeze>& freeze) override;

    // These must come before the analyzer's calls about the same group.
    void on_sized_group(const GroupInfo& group, Time time) override;
    void on_reading(const GroupInfo& group, const sizing::Reading& reading) override;
    void on_sizing_end(const GroupInfo& group, Time time) override;

private:
    struct Entry {
        Series series;
        std::string key;
        std::size_t group_count = 0;
        bool is_shared = false; // More than one group has used this entry.
        Time last_left_at;      // This is when a group last left the entry.
        // Each peak covers ten seconds, and the latest comes first.
        std::array<std::uint32_t, 7> peaks{};
    };

    Entry& entry_of(const GroupInfo& group) { return **cache_.find(entry_by_group_, group.id); }
    Counts& counts(const GroupInfo& group) { return entry_of(group).series.counts; }
    Entry& entry_for(const Identity& identity, const Entry* current);
    void place(const GroupInfo& group, Time time);
    bool make_room();
    [[nodiscard]] Duration uncounted(Time start, Time end) const;

    Options options_;
    Publish publish_;
    MetricsSnapshot totals_; // Its series are left empty.
    Time peaks_rotated_at_;
    std::map<std::string, Entry> entries_;
    Entry overflow_;
    std::map<GroupId, GroupInfo> overflowing_; // These groups wait for a series of their own.
    std::unordered_map<GroupId, Entry*> entry_by_group_;
    std::map<GroupId, GroupInfo> sized_;
    std::set<GroupId> only_sized_; // The analyzer does not know these groups.
    IdCache<Entry*> cache_;
};

} // namespace ts
