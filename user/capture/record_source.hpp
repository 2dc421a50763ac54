// A RecordSource is everything that Capture reads from the kernel, including the clocks. Probes is
// the real one. The unit tests use one that replays a recording.
#pragma once

#include "capture/translate/record.hpp"

#include <functional>

namespace ts {

struct CgroupList {
    std::vector<ts_cgroup> cgroups;
    // This counts the cgroups that did not fit, or are nested too deeply.
    std::uint64_t left_out = 0;
    bool is_finished = true; // This is false if removals kept interrupting the walk.
};

// A DumpProgress follows the runs of one command. If the cursor is gone, the walk starts again.
class DumpProgress {
public:
    void add(ts_dump_result result) {
        result_ = result;
        restarts_ += result == TS_CURSOR_GONE ? 1 : 0;
        ++runs_;
    }
    [[nodiscard]] ts_dump_result result() const { return result_; }
    [[nodiscard]] bool resumes() const { return result_ == TS_UNFINISHED; }
    [[nodiscard]] bool needs_run() const {
        return runs_ < max_runs && (result_ == TS_UNFINISHED ||
                                    (result_ == TS_CURSOR_GONE && restarts_ < max_restarts));
    }

private:
    static constexpr int max_restarts = 20;
    // The lists change during a walk, so nothing else guarantees that it ends.
    static constexpr int max_runs = 1 << 20;
    ts_dump_result result_ = TS_FINISHED;
    int restarts_ = 0;
    int runs_ = 0;
};

struct ThreadDump {
    ts_dump_result result = TS_FINISHED;
    std::uint32_t threads = 0; // This many watched threads have been found so far.
};

class RecordSource {
public:
    using RecordHandler = std::function<void(RecordBytes)>;

    virtual ~RecordSource() = default;

    [[nodiscard]] virtual KernelModel model() const = 0;
    // Returns false if a fallback hook is in use, so that some slices have no record.
    [[nodiscard]] virtual bool sees_every_slice() const = 0;
    [[nodiscard]] virtual std::uint64_t ring_bytes() const = 0;

    // Passes on the records that are in the ring buffer, in the order in which they arrived.
    virtual void drain(const RecordHandler& handler) = 0;

    // Returns every cgroup that has the cpu controller. It also updates which cgroups the hooks
    // watch.
    virtual CgroupList list_cgroups() = 0;
    // Makes the probes dump the state of one cgroup. Returns false if the cgroup no longer exists.
    virtual bool dump_state(ts_dump_command command, const ts_cgroup& cgroup) = 0;
    // Makes the probes dump the usage of the first few watched threads, or of the next few.
    virtual ThreadDump dump_some_threads(bool resumes) = 0;

    // Makes the probes send no records about this cgroup's threads, until that is reset.
    virtual void mute(GroupId id) = 0;
    // Unmutes every cgroup, and makes the probes send each cgroup's path again.
    virtual void reset_cgroup_filters() = 0;

    // Returns how many records did not fit in the ring buffer. The count wraps around.
    virtual std::uint32_t drops() = 0;
    // Returns how often the kernel skipped a probe because it was already running.
    virtual std::uint64_t skipped_runs() = 0;
    // Returns the time of the oldest slice whose record has not been sent yet.
    virtual std::optional<Time> oldest_pending_slice() = 0;

    virtual Time now() = 0;
    virtual Duration unix_offset() = 0;
    virtual void sleep_for(Duration duration) = 0;
};

} // namespace ts
