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
    // Makes the probes dump the usage of one batch of the watched threads, or of no thread if
    // `batch_count` is 0. Returns the number of watched threads.
    virtual std::uint32_t dump_thread_usage(std::uint32_t batch_count,
                                            std::uint32_t batch_index) = 0;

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
