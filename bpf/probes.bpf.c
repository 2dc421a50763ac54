/* This is the only BPF object. docs/architecture.md explains how its records become events. */
#include "cgroups.h"
#include "grants.h"
#include "periods.h"
#include "samples.h"
#include "sched_hooks.h"
#include "sockets.h"
#include "state_dump.h"
#include "switch_events.h"
#include "throttles.h"

/* The kernel lets only GPL-compatible programs read its memory. */
char LICENSE[] SEC("license") = "Dual BSD/GPL";
