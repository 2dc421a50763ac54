// Probes owns the loaded and attached BPF object. Nothing is pinned, so the probes end with the
// process.
#pragma once

#include "capture/loader/hook_plan.hpp"
#include "records.h"

#include <span>

namespace ts {

struct ProbeOptions {
    // The default is fentry, or kprobes if the kernel does not support fentry.
    std::optional<Attach> attach;
    std::vector<std::string> avoid; // These functions are treated as if they were inlined.
    std::uint64_t ring_bytes = 0;   // If this is 0, the size depends on the number of CPUs.
    bool switches = false;
};

struct CgroupList {
    std::vector<ts_cgroup> cgroups;
    // This counts the cgroups that did not fit, or are nested too deeply.
    std::uint64_t left_out = 0;
};

class Probes {
public:
    using RecordHandler = std::function<void(std::span<const std::byte>)>;

    // Throws an `untraceable` Error that gives the cause and what to do.
    explicit Probes(const ProbeOptions& options);
    Probes(const Probes&) = delete;
    Probes& operator=(const Probes&) = delete;
    ~Probes();

    [[nodiscard]] KernelModel model() const;
    [[nodiscard]] const HookPlan& plan() const;
    [[nodiscard]] std::uint64_t ring_bytes() const;

    // Returns a descriptor that is readable when the ring buffer is a quarter full.
    [[nodiscard]] int wake_fd() const;
    void drain(const RecordHandler& handler);

    // Returns every cgroup that has the cpu controller. It also updates which cgroups the hooks
    // watch.
    CgroupList list_cgroups();
    // Makes the probes dump the state of one cgroup. Returns false if the cgroup no longer exists.
    bool survey(ts_dump_command command, const ts_cgroup& cgroup);

    // Makes the probes dump the usage of one batch of the watched threads, or of no thread if
    // `batch_count` is 0. Returns the number of watched threads.
    std::uint32_t survey_threads(std::uint32_t batch_count, std::uint32_t batch_index);
    [[nodiscard]] bool sees_waits() const;

    // Makes the probes send no records about this cgroup's threads, until that is reset.
    void mute(GroupId id);
    // Unmutes every cgroup, and makes the probes send each cgroup's path again.
    void forget_members();

    // Returns how many records did not fit in the ring buffer. The count wraps around.
    [[nodiscard]] std::uint32_t drops() const;
    // Returns how often the kernel skipped a probe because it was already running.
    [[nodiscard]] std::uint64_t skipped_runs() const;
    // Returns the CPU time of the probes. It is known only if kernel.bpf_stats_enabled is or was
    // on.
    [[nodiscard]] std::optional<Duration> run_time() const;
    // Returns the time of the oldest slice whose record has not been sent yet.
    [[nodiscard]] std::optional<Time> oldest_request() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace ts
