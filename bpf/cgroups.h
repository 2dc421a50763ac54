/* These hooks report cgroups that are removed or renamed. */
#pragma once

#include "runnable_scan.h"

/* Returns 0 if the cgroup has no cpu controller, as in the other hierarchies of cgroup v1. */
static __always_inline tg_addr tg_of_cgroup(struct cgroup *cgroup) {
    __u64 css = read64(address_of(cgroup) + OFFSET(cgroup, subsys) + cpu_controller * sizeof(css));
    return css ? css - OFFSET(task_group, css) : 0;
}

SEC("tp_btf/cgroup_rmdir")
int BPF_PROG(cgroup_rmdir, struct cgroup *cgroup) {
    tg_addr tg = tg_of_cgroup(cgroup);
    if (!tg)
        return 0;
    __u64 time = send_runnable_scan(tg, TS_WITH_USAGE | TS_ALL_CPUS, IN_CGROUP_CHANGE);
    struct ts_header record = {.time = time, .cgroup_id = cgroup_id_of(tg), .kind = TS_REMOVED};
    submit_quietly(&record, sizeof(record));
    return 0;
}

SEC("tp_btf/cgroup_rename")
int BPF_PROG(cgroup_rename, struct cgroup *cgroup) {
    tg_addr tg = tg_of_cgroup(cgroup);
    return tg ? send_name(tg, bpf_ktime_get_ns(), IN_CGROUP_CHANGE) : 0;
}
