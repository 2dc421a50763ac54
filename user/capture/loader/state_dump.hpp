// These functions run the probes' state_dump program, as often as a command needs.
#pragma once

#include "capture/record_source.hpp"

struct probes_bpf;

namespace ts {

// Runs the program once. Returns its result, or a negative error number.
int run_state_dump(const probes_bpf& skeleton, ts_dump_command command, const ts_cgroup& cgroup,
                   bool resumes, std::optional<Cpu> cpu = {});

// Runs the program once, and throws an Error if the kernel refuses.
ts_dump_result continue_dump(const probes_bpf& skeleton, ts_dump_command command,
                             const ts_cgroup& cgroup, bool resumes);

// Runs a command about one group to its end. TS_DUMP_GROUP_STATE also watches the group and sends
// its queues. Returns false if the group no longer exists.
bool dump_group(const probes_bpf& skeleton, ts_dump_command command, const ts_cgroup& cgroup);

CgroupList dump_cgroup_list(const probes_bpf& skeleton);

} // namespace ts
