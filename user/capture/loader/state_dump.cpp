#include "capture/loader/state_dump.hpp"

#include "base/error.hpp"
#include "probes.skel.h"

#include <bpf/bpf.h>

#include <array>

namespace ts {
namespace {

constexpr std::size_t max_cgroups = 16384;

// Calls `after_run` with whether the run was the first of a walk.
template <typename Callback>
ts_dump_result finish_dump(const probes_bpf& skeleton, ts_dump_command command,
                           const ts_cgroup& cgroup, Callback after_run) {
    DumpProgress progress;
    do {
        const bool resumes = progress.resumes();
        progress.add(continue_dump(skeleton, command, cgroup, resumes));
        if (progress.result() != TS_CURSOR_GONE)
            after_run(!resumes);
    } while (progress.needs_run());
    return progress.result();
}

} // namespace

int run_state_dump(const probes_bpf& skeleton, ts_dump_command command, const ts_cgroup& cgroup,
                   bool resumes, std::optional<Cpu> cpu) {
    const std::array<__u64, 4> arguments{command, cgroup.address, cgroup.id, resumes ? 1U : 0U};
    bpf_test_run_opts run{};
    run.sz = sizeof(run);
    run.ctx_in = arguments.data();
    run.ctx_size_in = sizeof(arguments);
    run.flags = cpu ? BPF_F_TEST_RUN_ON_CPU : 0;
    run.cpu = cpu.value_or(0);
    const int result = bpf_prog_test_run_opts(bpf_program__fd(skeleton.progs.state_dump), &run);
    return result < 0 ? result : static_cast<int>(run.retval);
}

ts_dump_result continue_dump(const probes_bpf& skeleton, ts_dump_command command,
                             const ts_cgroup& cgroup, bool resumes) {
    const int result = run_state_dump(skeleton, command, cgroup, resumes);
    if (result < 0)
        throw Error(ExitStatus::failed, with_reason("cannot run the state dump program", -result));
    return static_cast<ts_dump_result>(result);
}

bool dump_group(const probes_bpf& skeleton, ts_dump_command command, const ts_cgroup& cgroup) {
    const auto exists_after = [&](ts_dump_command part) {
        return finish_dump(skeleton, part, cgroup, [](bool /*first*/) {}) != TS_NO_SUCH_GROUP;
    };
    return exists_after(command) && (command != TS_DUMP_GROUP_STATE ||
                                     (exists_after(TS_DUMP_WATCH) && exists_after(TS_DUMP_QUEUES)));
}

CgroupList dump_cgroup_list(const probes_bpf& skeleton) {
    CgroupList list;
    const ts_dump_result result = finish_dump(skeleton, TS_DUMP_CGROUP_LIST, {}, [&](bool first) {
        if (first)
            list = {};
        for (const ts_cgroup& cgroup :
             std::span(skeleton.bss->cgroups, skeleton.bss->cgroups_found)) {
            if (list.cgroups.size() < max_cgroups)
                list.cgroups.push_back(cgroup);
            else
                ++list.left_out;
        }
        list.left_out += skeleton.bss->cgroups_too_deep;
    });
    list.is_finished = result == TS_FINISHED;
    return list;
}

} // namespace ts
