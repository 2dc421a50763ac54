// The loader loads the BPF object, and attaches the best hooks that the kernel supports.
#pragma once

#include "capture/loader/probes.hpp"

struct probes_bpf;
struct bpf_link;

namespace ts {

struct LoadedObject {
    std::shared_ptr<probes_bpf> skeleton;
    std::vector<std::shared_ptr<bpf_link>> links;
    KernelModel model = KernelModel::classic;
    HookPlan plan;
    bool measures_waits = true;
};

LoadedObject load_and_attach(const ProbeOptions& options);

// Returns the result of the state_dump program, or a negative error number.
int run_state_dump(const probes_bpf& skeleton, ts_dump_command command,
                   const ts_cgroup& cgroup = {}, std::optional<Cpu> cpu = {});

} // namespace ts
