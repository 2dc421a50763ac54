// Capture reads the probes' records from the running kernel, and turns them into events.
#pragma once

#include "capture/loader/probes.hpp"
#include "capture/translate/reorder_buffer.hpp"
#include "capture/translate/translator.hpp"

#include <map>

namespace ts {

class Capture : private EventSink {
public:
    static constexpr Duration poll_interval = std::chrono::milliseconds(100);

    // `followed` lists the cgroups to report on even if they have no limit.
    Capture(RecordSource& source, Host host, std::vector<NamedCgroup> followed, EventSink& sink);

    // Dumps the state of the node, and returns the time at which the stream begins.
    Time start();
    void poll();
    // Call poll() after this time, or sooner if the probes' wake_fd() becomes readable.
    [[nodiscard]] Duration time_to_next_poll() const;
    // Replaces the list of followed cgroups.
    void follow(std::vector<NamedCgroup> followed);
    // Makes the probes send the path of every cgroup that cgroups() does not have yet. A later
    // poll() adds them.
    // It returns the ids of those that were not known.
    std::vector<GroupId> find_all_cgroups();
    // Returns every cgroup whose path is known. It may have no limit and no events.
    CgroupTree& cgroups() { return translator_.tree(); }
    // Returns the traced groups that a cgroup is in. It can be one of them itself.
    std::vector<GroupId> groups_containing(GroupId member) {
        return translator_.groups_containing(member);
    }
    // The events up to time() have been sent.
    [[nodiscard]] Time time() const { return translator_.time(); }
    [[nodiscard]] bool has_started() const { return phase_ != Phase::before; }
    // Schedules a snapshot now, ahead of the next regular one.
    void schedule_snapshot();
    // Replaces the host's caveats, with a snapshot at `since` or as soon after it as is possible.
    void set_caveats(Time since, std::vector<std::string> caveats);
    // Sends all remaining events except End, and returns the time that End must have. `end` must be
    // a time that has just passed.
    Time finish(Time end);

    // An Interest says which groups are selected, so that the probes can skip the threads of the
    // others.
    struct Interest {
        std::function<bool(GroupId)> in_group;
        // The count increases whenever more groups are selected.
        std::function<std::uint64_t()> changes;
    };
    void mute_unless(Interest interest) { interest_ = std::move(interest); }

    // Returns the followed cgroups for which the cpu controller is not enabled.
    [[nodiscard]] const std::vector<NamedCgroup>& without_cpu_controller() const {
        return without_cpu_controller_;
    }

private:
    enum class Phase : std::uint8_t { before, during, after };

    void accept(const Event& event) override;
    [[gnu::noinline]] void accept_outside_range(const Event& event);

    void drain();
    void check_drops(std::uint32_t total);
    void release(Time until);
    void schedule(Time time, std::function<void()> action);

    std::vector<ts_cgroup> list_groups(std::vector<ts_cgroup>* all = nullptr);
    void dump_each(ts_dump_command command, const std::vector<ts_cgroup>& cgroups);
    void dump_state_if_due();
    void dump_threads();
    void declare_loss(Losses lost);
    void mute_unwanted();
    void unmute_all();
    void count_skipped_runs();
    void send_snapshot();

    RecordSource& source_;
    Host host_;
    std::vector<NamedCgroup> followed_;
    std::vector<NamedCgroup> without_cpu_controller_;
    EventSink& sink_;
    Interest interest_;
    std::uint64_t interest_changes_ = 0;
    ReorderBuffer reorder_buffer_;
    Translator translator_;
    std::multimap<Time, std::function<void()>> actions_;

    Phase phase_ = Phase::before;
    Time start_;
    Time end_;
    Time usage_read_at_;
    Losses early_losses_;
    Duration unix_offset_{};

    Time last_record_time_;
    std::uint32_t drops_ = 0;
    std::uint64_t skipped_runs_ = 0;
    std::uint64_t left_out_ = 0;
    bool needs_recovery_ = false;
    Time last_state_dump_;
    Time last_counter_dump_;
    bool snapshot_scheduled_ = false;
    bool needs_thread_dump_ = false;
    std::size_t threads_in_last_dump_ = 0;
};

// Returns a cgroup's path as the kernel sees it. This empties the ring buffer, so call it before a
// capture starts.
std::optional<std::string> path_in_kernel(Probes& probes, GroupId id);

// Describes the node, including the kernel model and the hooks that the probes use.
Host describe_host(const Probes& probes, int cgroup_version, const std::string& host_root = {});

} // namespace ts
