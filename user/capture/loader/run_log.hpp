// A RunLog reads the logs of bpf/run_log.h, which say when each cgroup ran on each CPU.
#pragma once

#include "domain/cpu_run.hpp"
#include "records.h"

#include <span>

namespace ts {

class RunLog {
public:
    // The probes may write the logs at any time. They must outlive the RunLog. The runs that are
    // already in them are left out.
    explicit RunLog(std::span<ts_run_log> logs);

    // Appends the runs that are new since the last call. Only those of the last few milliseconds
    // before `now` are left for the next call. Returns how many were overwritten unread.
    std::uint64_t read(Time now, std::vector<CpuRun>& runs);

private:
    struct Cursor {
        std::uint64_t next = 0;
        Time latest_start;
        // The run that began at `long_run_start` has been reported up to `reported_until`.
        Time long_run_start;
        Time reported_until;
    };

    std::span<ts_run_log> logs_;
    std::vector<Cursor> cursors_;
};

} // namespace ts
