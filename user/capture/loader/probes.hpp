// Probes owns the loaded and attached BPF object. Nothing is pinned, so the probes end with the
// process.
#pragma once

#include "capture/loader/hook_plan.hpp"
#include "capture/record_source.hpp"

namespace ts {

class StackSampler;

struct ProbeOptions {
    // The default is fentry. It is kprobes if the kernel does not support fentry, or would take
    // long to remove such hooks.
    std::optional<Attach> attach;
    std::vector<std::string> avoid; // These functions are treated as if they were inlined.
    std::uint64_t ring_bytes = 0;   // If this is 0, the size depends on the number of CPUs.
    bool switches = false;
    bool requests = false;
    // Each CPU samples a stack about this many times a second. With 0, no timer is started.
    unsigned stack_rate = 0;
    bool logs_runs = false;
    // If this is true, the stream has no Usage and NeighbourWait events. Without `requests`, its
    // slices and returns also have no amount and no CPU, and come at the end of their period.
    bool metrics_only = false;
};

class Probes final : public RecordSource {
public:
    // Throws a Denied that gives the cause and what to do.
    explicit Probes(const ProbeOptions& options);
    Probes(const Probes&) = delete;
    Probes& operator=(const Probes&) = delete;
    ~Probes() override;

    [[nodiscard]] const HookPlan& plan() const;
    [[nodiscard]] bool measures_waits() const;
    [[nodiscard]] bool reads_directly() const;
    // Returns a descriptor that becomes readable when the ring buffer is a quarter full, and stays
    // so until clear_wake_up().
    [[nodiscard]] int wake_fd() const;
    void clear_wake_up();
    // Returns the CPU time of the probes. It is known only if kernel.bpf_stats_enabled is or was
    // on.
    [[nodiscard]] std::optional<Duration> run_time() const;

    // Returns the log of each CPU, or none without the option `logs_runs`.
    [[nodiscard]] std::span<ts_run_log> run_logs() const;
    // Returns null without the option `stack_rate`.
    [[nodiscard]] StackSampler* stack_sampler() const;

    [[nodiscard]] KernelModel model() const override;
    [[nodiscard]] bool sees_every_slice() const override { return plan().sees_every_slice; }
    [[nodiscard]] std::uint64_t ring_bytes() const override;
    void drain(const RecordHandler& handler) override;
    CgroupList list_cgroups() override;
    bool dump_state(ts_dump_command command, const ts_cgroup& cgroup) override;
    ThreadDump dump_some_threads(bool resumes) override;
    void mute(GroupId id) override;
    void reset_cgroup_filters() override;
    std::uint32_t drops() override;
    std::uint64_t skipped_runs() override;
    std::optional<Time> oldest_pending_slice() override;
    Time now() override;
    Duration unix_offset() override;
    void sleep_for(Duration duration) override;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace ts
