// The loader loads the BPF object, and attaches the best hooks that the kernel supports.
#pragma once

#include "capture/loader/probes.hpp"

struct probes_bpf;
struct bpf_link;

namespace ts {

struct LoadedObject {
    std::shared_ptr<probes_bpf> skeleton;
    std::vector<std::shared_ptr<bpf_link>> fentry_links;
    std::vector<std::shared_ptr<bpf_link>> other_links;
    KernelModel model = KernelModel::classic;
    HookPlan plan;
    bool measures_waits = true;
    bool reads_directly = false;
    Duration longest_turn{}; // This is from before the probes were attached. See rcu_wait.hpp.
};

LoadedObject load_and_attach(const ProbeOptions& options);

} // namespace ts
