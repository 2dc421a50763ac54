// The Analyzer finds the throttles, stalls, freezes and periods in a stream of events.
#pragma once

#include "analysis/detect/group_analysis.hpp"
#include "analysis/detect/outside_work.hpp"
#include "base/id_cache.hpp"

#include <array>
#include <map>
#include <unordered_map>

namespace ts {

class Analyzer : public EventSink {
public:
    // `has_threads` says whether the stream has Usage events.
    explicit Analyzer(Listener& listener, bool has_threads = true)
        : listener_(listener), has_threads_(has_threads) {}
    Analyzer(const Analyzer&) = delete;
    Analyzer& operator=(const Analyzer&) = delete;
    ~Analyzer() override = default;

    // Events before the first snapshot are ignored.
    void accept(const Event& event) override;

private:
    void apply(const Event& event, const event::Snapshot& snapshot);
    void apply(const Event& event, const event::Begin& begin);
    void apply(const Event& event, const event::Clock& clock);
    void apply(const Event& event, const event::Loss& loss);
    void apply(const Event& event, const event::End& end);
    void apply(const Event& event, const event::LostSamples& lost);
    void apply(const Event& event, const event::Sample& sample);
    void apply(const Event& event, const event::Appeared& appeared);
    void apply(const Event& event, const event::Removed& removed);
    void apply(const Event& event, const event::Renamed& renamed);
    void apply(const Event& event, const event::LimitSet& set);
    void apply(const Event& event, const event::TimerFired& timer);
    void apply(const Event& event, const event::Named& named);
    void apply(const Event& event, const event::Usage& usage);
    void apply(const Event& event, const event::NeighbourWait& neighbour);
    template <typename GroupEvent> void apply(const Event& event, const GroupEvent& what);

    [[gnu::noinline]] void report_times_before(Time time);
    GroupAnalysis* find(GroupId id);
    [[nodiscard]] const std::shared_ptr<const Identity>& name_of(GroupId id) const;
    void remember_name(const NamedCgroup& cgroup);
    void add_group(const GroupState& state, Time time);
    void update_merges(GroupAnalysis& changed, Time time, bool is_removal = false);
    void count_outside_work(GroupId id, const event::Usage& usage);
    void remove(GroupId id, Time time);

    Listener& listener_;
    bool has_threads_;
    Listener null_listener_;
    Listener* current_listener_ = &null_listener_;
    Time listener_due_ = Time::max();

    // The map is ordered, so that each replay gives the same output.
    std::map<GroupId, GroupAnalysis> groups_;
    IdCache<GroupAnalysis> cache_;

    // The keys come from pod_key_of().
    std::map<std::string, std::vector<GroupAnalysis*>> pods_;
    std::map<GroupId, std::string> pod_keys_;
    // Each of these groups has the same limit as a container below it.
    struct PossibleMerge {
        GroupId container = 0;
        OutsideWork outside_work;
    };
    std::unordered_map<GroupId, PossibleMerge> possible_merges_;

    // These are the names of member cgroups and noisy neighbours. The previous names are kept too,
    // because a period can end after a snapshot that no longer lists the cgroup.
    using Names = std::unordered_map<GroupId, std::shared_ptr<const Identity>>;
    Names names_;
    Names previous_names_;

    std::optional<Host> host_; // The first snapshot sets this.
    Time snapshot_time_{};
    Duration unix_offset_{};
    // These losses have interrupted the analysis since the last snapshot. They are reported when a
    // lead-in ends.
    Losses pending_losses_;
    std::size_t frames_since_check_ = 0;
};

} // namespace ts
