// The running kernel as a source of Events.
#pragma once

#include "capture/loader/probes.hpp"
#include "capture/translate/reorder_buffer.hpp"
#include "capture/translate/translator.hpp"

#include <map>

namespace ts {

class Capture : private EventSink {
public:
    // How often poll() is due, unless the probes' wake_fd() asks for it sooner.
    static constexpr Duration poll_interval = std::chrono::milliseconds(100);

    // `followed` are cgroups to report on even if they have no limit.
    Capture(Probes& probes, Host host, std::vector<GroupId> followed, EventSink& sink);

    // Surveys the node and returns the time at which the stream begins.
    Time start();
    void poll();
    // In place of those given so far.
    void follow(std::vector<GroupId> followed);
    // Sooner than the next that is due anyway.
    void ask_for_snapshot();
    // Sends all but the End. `end` has just passed. Returns the time for the End.
    Time finish(Time end);

    // Lets the probes keep quiet about the threads of groups that nobody has asked for.
    struct Interest {
        std::function<bool(GroupId)> in_group;
        std::function<std::uint64_t()> changes; // goes up when it has widened
    };
    void mute_unless(Interest interest) { interest_ = std::move(interest); }

    // Of the followed cgroups, those that the cpu controller is not enabled for.
    [[nodiscard]] const std::vector<GroupId>& without_cpu_controller() const {
        return without_cpu_controller_;
    }

private:
    enum class Phase : std::uint8_t { before, during, after };

    void accept(const Event& event) override;

    void drain();
    void notice_drops(std::uint32_t total);
    void release(Time until);
    void at(Time time, std::function<void()> action);

    std::vector<ts_cgroup> list_groups();
    void ask(ts_survey job, const std::vector<ts_cgroup>& cgroups);
    void survey_if_due();
    void survey_threads();
    void mute_unwanted();
    void unmute_all();
    void count_skipped_runs();
    void send_snapshot();

    Probes& probes_;
    Host host_;
    std::vector<GroupId> followed_;
    std::vector<GroupId> without_cpu_controller_;
    EventSink& sink_;
    Interest interest_;
    std::uint64_t interest_changes_ = 0;
    Sorter sorter_;
    Translator translator_;
    std::multimap<Time, std::function<void()>> actions_;

    Phase phase_ = Phase::before;
    Time end_;
    Time usage_read_;
    Losses early_losses_;
    Duration unix_offset_{};

    Time last_record_;
    std::uint32_t drops_ = 0;
    std::uint64_t skipped_runs_ = 0;
    std::uint64_t left_out_ = 0;
    bool lost_track_ = false;
    Time last_survey_;
    Time last_count_;
    bool snapshot_is_coming_ = false;
    bool threads_in_doubt_ = false;
    std::size_t threads_surveyed_ = 0;
};

// The kernel's own path for a cgroup. This empties the ring, so call it before a capture starts.
std::optional<std::string> path_in_kernel(Probes& probes, GroupId id);

// The node, with the model and hooks that the probes found.
Host describe_host(const Probes& probes, int cgroup_version, const std::string& host_root = {});

} // namespace ts
