/*
 * If the reader wants only the number of grants, slices and returns are counted here, and a scan
 * with usage reports the counts. The table is indexed by css.id. A group whose id is too large gets
 * a record for each grant.
 */
#pragma once

#include "task_group.h"

#define COUNTED_GROUPS 8192

struct ts_grant_counts grant_counts[COUNTED_GROUPS] = {};

/* Returns 0 if the group's grants need records. */
static __always_inline struct ts_grant_counts *grant_counts_of(tg_addr tg) {
    if (reports_grants)
        return 0;
    __u64 id = READ(task_group, tg, css.id);
    barrier_var(id);
    return id < COUNTED_GROUPS ? &grant_counts[id] : 0;
}
