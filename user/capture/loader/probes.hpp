// The BPF object, loaded and attached. Nothing is pinned, so it ends with the process.
#pragma once

#include "capture/loader/hook_plan.hpp"
#include "records.h"

#include <span>

namespace ts {

struct ProbeOptions {
    std::optional<Attach> attach;   // by default fentry, and kprobes where that is unsupported
    std::vector<std::string> avoid; // functions to treat as inlined
    std::uint64_t ring_bytes = 0;   // 0 sizes it from the number of CPUs
    bool switches = false;
};

struct CgroupList {
    std::vector<ts_cgroup> cgroups;
    std::uint64_t left_out = 0; // too many, or too deep
};

class Probes {
public:
    using RecordHandler = std::function<void(std::span<const std::byte>)>;

    // Throws an `untraceable` Error that names the cause and the remedy.
    explicit Probes(const ProbeOptions& options);
    Probes(const Probes&) = delete;
    Probes& operator=(const Probes&) = delete;
    ~Probes();

    [[nodiscard]] KernelModel model() const;
    [[nodiscard]] const HookPlan& plan() const;
    [[nodiscard]] std::uint64_t ring_bytes() const;

    // Readable when the ring has filled to its mark.
    [[nodiscard]] int wake_fd() const;
    void drain(const RecordHandler& handler);

    // Also renews which cgroups the hooks watch.
    CgroupList list_cgroups();
    // Has the kernel send records about one. False if it has gone.
    bool survey(ts_dump_command command, const ts_cgroup& cgroup);

    // Has it send the usage of one share of the watched threads, or with no turns of none. Gives
    // how many there are in all.
    std::uint32_t survey_threads(std::uint32_t batch_count, std::uint32_t batch_index);
    [[nodiscard]] bool sees_waits() const;

    // Has the probes send nothing about the threads of this cgroup, until they forget that.
    void mute(GroupId id);
    // Also which paths they have sent.
    void forget_members();

    [[nodiscard]] std::uint32_t drops() const;
    [[nodiscard]] std::uint64_t skipped_runs() const;
    // Known only if kernel.bpf_stats_enabled is, or has been, on.
    [[nodiscard]] std::optional<Duration> run_time() const;
    // The time of the oldest slice whose record is still to come.
    [[nodiscard]] std::optional<Time> oldest_request() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace ts
