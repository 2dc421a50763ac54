#include "output/common/glossary.hpp"

namespace ts {

// As text, this must fit in 80 columns and 24 rows. One cell of the drawing is 2 ms.
const Glossary& glossary() {
    static const Glossary words{
        "A CPU limit is a quota of CPU time for each period, shared by all threads. A limit of "
        "600m (0.6 CPUs) is a quota of 60 ms per 100 ms. Here is one period:",
        "          0            26  34 ms                        100 ms\n"
        "  CPU 0   █████████████░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░  █ a thread runs\n"
        "  CPU 1   █████████████████░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░  ░ throttle\n"
        "  stall                ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━\n"
        "  freeze                   ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━\n",
        {{"group", "A cgroup, such as a container, a pod or a systemd unit."},
         {"runnable", "A thread is runnable if it is running or ready to run."},
         {"pool, slice", "The pool is the unused quota. CPUs take it in slices."},
         {"throttle", "The kernel stops the group on a CPU that got no slice."},
         {"stall", "The limit keeps at least one runnable thread off the CPU."},
         {"freeze", "The part of a stall in which no thread of the group runs."},
         {"episode", "Stalls in a row, until the backlog of work has cleared."},
         {"calm period", "A period in which the group did not stall."},
         {"burst setting", "It lets a group save unused quota for a later period."},
         {"summed", "If 6 threads wait together for 1 s, the sum is 6 s."},
         {"run-queue latency", "Waiting for a free CPU. A limit is not the cause."},
         {"noisy neighbour", "Another cgroup that had the CPU during that wait."},
         {"CPU weight", "A group's share of a busy CPU. A CPU request sets it."},
         {"p50, p99", "50% or 99% of the values are this size or smaller."}}};
    return words;
}

} // namespace ts
