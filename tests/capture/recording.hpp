// A recording holds everything that Capture read from a real kernel during one trace. The unit
// tests replay recordings, so that they can test the capture layer without a kernel.
#pragma once

#include "capture/record_source.hpp"

#include <deque>

namespace ts::fixture {

using Record = std::vector<std::byte>;

// A Step holds what the kernel returned during one call to start(), poll() or finish(). Each list
// has the results of one function of RecordSource, in the order of the calls.
struct Step {
    std::vector<std::vector<Record>> drains;
    std::vector<CgroupList> cgroup_lists;
    std::vector<ThreadDump> thread_dumps;
    std::vector<std::uint32_t> drops;
    std::vector<std::uint64_t> skipped_runs;
    std::vector<Time> oldest_pending_slices; // Time::max() means that no slice was pending.
    std::vector<Time> times;
    std::vector<Duration> unix_offsets;
};

// A LayoutValue is one size, offset or constant of records.h.
struct LayoutValue {
    const char* name;
    std::uint64_t value;
};

// Returns every value of records.h on which the meaning of a recording depends.
std::vector<LayoutValue> current_layout();

struct Recording {
    KernelModel model = KernelModel::classic;
    bool sees_every_slice = true;
    std::uint64_t ring_bytes = 0;
    Cpu cpus = 0;
    Duration slice{};
    Duration tick{};
    Time end; // This is the argument of finish().
    // The first step is start(), the last is finish(), and each of the others is a poll().
    std::vector<Step> steps;
};

void save(const Recording& recording, const std::string& path);

// Throws an Error if the file is damaged, or was recorded with another layout than `layout`.
Recording load(const std::string& path, const std::vector<LayoutValue>& layout = current_layout());

// A ReplaySource returns the results that a recording holds. It does not require the same calls as
// were recorded, because a test that injects a loss makes Capture ask for more. If a step has no
// result left, the previous result is repeated. A state dump that was not recorded has no records.
class ReplaySource final : public RecordSource {
public:
    explicit ReplaySource(const Recording& recording) : recording_(recording) {}

    // Call this before each call to start(), poll() or finish().
    void begin_step(const Step& step);

    [[nodiscard]] KernelModel model() const override { return recording_.model; }
    [[nodiscard]] bool sees_every_slice() const override { return recording_.sees_every_slice; }
    [[nodiscard]] std::uint64_t ring_bytes() const override { return recording_.ring_bytes; }
    void drain(const RecordHandler& handler) override;
    CgroupList list_cgroups() override { return cgroup_lists_.next(); }
    bool dump_state(ts_dump_command command, const ts_cgroup& cgroup) override;
    ThreadDump dump_some_threads(bool /*resumes*/) override { return thread_dumps_.next(); }
    void mute(GroupId id) override { muted.push_back(id); }
    void reset_cgroup_filters() override { muted.clear(); }
    std::uint32_t drops() override { return drops_.next(); }
    std::uint64_t skipped_runs() override { return skipped_runs_.next(); }
    std::optional<Time> oldest_pending_slice() override;
    Time now() override { return times_.next(); }
    Duration unix_offset() override { return unix_offsets_.next(); }
    void sleep_for(Duration /*duration*/) override {}

    // These lists show what Capture has asked of the probes.
    std::vector<GroupId> muted;
    std::vector<GroupId> dumped;

private:
    template <typename Value> class Results {
    public:
        void set(const std::vector<Value>& values) {
            if (!left_.empty())
                previous_ = left_.back();
            left_.assign(values.begin(), values.end());
        }
        Value next() {
            if (!left_.empty()) {
                previous_ = left_.front();
                left_.pop_front();
            }
            return previous_;
        }

    private:
        std::deque<Value> left_;
        Value previous_{};
    };

    const Recording& recording_;
    std::deque<const std::vector<Record>*> drains_;
    std::size_t overdue_drains_ = 0; // These were recorded in an earlier step.
    Results<CgroupList> cgroup_lists_;
    Results<ThreadDump> thread_dumps_;
    Results<std::uint32_t> drops_;
    Results<std::uint64_t> skipped_runs_;
    Results<Time> oldest_pending_slices_;
    Results<Time> times_;
    Results<Duration> unix_offsets_;
};

} // namespace ts::fixture
