#include "capture/loader/run_log.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace ts {
namespace {

// An entry that is this old can no longer grow, even if the probe's clock was read a little early.
constexpr Duration settled_after(2 * TS_RUN_MERGE_NS);

std::uint64_t load(__u64& shared) {
    return std::atomic_ref(shared).load(std::memory_order_acquire);
}

Time time_at(std::uint64_t nanoseconds) {
    return Time(Duration(nanoseconds));
}

} // namespace

RunLog::RunLog(std::span<ts_run_log> logs) : logs_(logs), cursors_(logs.size()) {
    for (std::size_t cpu = 0; cpu < logs.size(); ++cpu)
        cursors_[cpu].next = load(logs[cpu].count);
}

std::uint64_t RunLog::read(Time now, std::vector<CpuRun>& runs) {
    std::uint64_t lost = 0;
    for (std::size_t cpu = 0; cpu < logs_.size(); ++cpu) {
        ts_run_log& log = logs_[cpu];
        Cursor& cursor = cursors_[cpu];
        // The probe writes the start of a run before its cgroup, so this order finds a change.
        const GroupId running = load(log.cgroup_id);
        const Time since = time_at(load(log.since));
        const std::uint64_t count = load(log.count);
        // The oldest entries of a full log may be overwritten while they are read.
        if (constexpr std::uint64_t safe = TS_RUNS_PER_CPU - 64; count - cursor.next > safe)
            lost += count - safe - std::exchange(cursor.next, count - safe);
        for (; cursor.next < count; ++cursor.next) {
            const ts_run& entry = log.runs[cursor.next % TS_RUNS_PER_CPU];
            CpuRun run{entry.cgroup_id, time_at(entry.start), time_at(entry.end),
                       Duration(entry.cpu_time)};
            // On arm64, the count can become visible before the entry does.
            const bool is_unwritten =
                cursor.next + 1 == count &&
                (run.end < run.start || run.start + settled_after < cursor.latest_start);
            if (now - run.start < settled_after || is_unwritten)
                break;
            cursor.latest_start = run.start;
            if (run.start == cursor.long_run_start)
                run.start = std::min(cursor.reported_until, run.end);
            run.cpu = std::max(Duration(), std::min(run.cpu, run.end - run.start));
            runs.push_back(run);
        }
        const bool has_ended =
            count > 0 && time_at(log.runs[(count - 1) % TS_RUNS_PER_CPU].end) > since;
        if (running == 0 || now - since < settled_after || has_ended ||
            time_at(load(log.since)) != since)
            continue;
        const Time start = since == cursor.long_run_start ? cursor.reported_until : since;
        runs.push_back({running, start, now, now - start});
        cursor.long_run_start = since;
        cursor.reported_until = now;
    }
    return lost;
}

} // namespace ts
