// This program traces every limited cgroup until it gets SIGINT, and saves everything that Capture
// read from the kernel. fixtures/record.sh runs it in a guest.
#include "base/error.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "capture/capture.hpp"
#include "capture/recording.hpp"

#include <cstdio>

namespace ts::fixture {
namespace {

// A Recorder passes each call on to the probes, and adds the result to the last step.
class Recorder final : public RecordSource {
public:
    Recorder(Probes& probes, std::vector<Step>& steps) : probes_(probes), steps_(steps) {}

    [[nodiscard]] KernelModel model() const override { return probes_.model(); }
    [[nodiscard]] bool sees_every_slice() const override { return probes_.sees_every_slice(); }
    [[nodiscard]] std::uint64_t ring_bytes() const override { return probes_.ring_bytes(); }

    void drain(const RecordHandler& handler) override {
        std::vector<Record>& records = step().drains.emplace_back();
        probes_.drain([&](RecordBytes record) {
            records.emplace_back(record.begin(), record.end());
            handler(record);
        });
    }

    CgroupList list_cgroups() override {
        return step().cgroup_lists.emplace_back(probes_.list_cgroups());
    }
    bool dump_state(ts_dump_command command, const ts_cgroup& cgroup) override {
        return probes_.dump_state(command, cgroup);
    }
    ThreadDump dump_some_threads(bool resumes) override {
        return step().thread_dumps.emplace_back(probes_.dump_some_threads(resumes));
    }
    void mute(GroupId id) override { probes_.mute(id); }
    void reset_cgroup_filters() override { probes_.reset_cgroup_filters(); }

    std::uint32_t drops() override { return step().drops.emplace_back(probes_.drops()); }
    std::uint64_t skipped_runs() override {
        return step().skipped_runs.emplace_back(probes_.skipped_runs());
    }
    std::optional<Time> oldest_pending_slice() override {
        const std::optional<Time> time = probes_.oldest_pending_slice();
        step().oldest_pending_slices.push_back(time.value_or(Time::max()));
        return time;
    }

    Time now() override { return step().times.emplace_back(probes_.now()); }
    Duration unix_offset() override {
        return step().unix_offsets.emplace_back(probes_.unix_offset());
    }
    void sleep_for(Duration duration) override { probes_.sleep_for(duration); }

private:
    Step& step() { return steps_.back(); }

    Probes& probes_;
    std::vector<Step>& steps_;
};

struct NullSink : EventSink {
    void accept(const Event& /*event*/) override {}
};

Recording record(const ProbeOptions& options) {
    Signals signals;
    Probes probes(options);
    const Host host = describe_host(probes, 2);
    Recording recording{host.model,
                        probes.sees_every_slice(),
                        probes.ring_bytes(),
                        host.cpus,
                        host.slice,
                        host.tick,
                        {},
                        {}};
    Recorder recorder(probes, recording.steps);
    NullSink sink;
    Capture capture(recorder, host, {}, sink);

    recording.steps.emplace_back();
    capture.start();
    // The guest's script waits for this line, and record.sh keeps it beside the recording.
    std::printf("Recorded on Linux %s.\n", host.kernel.c_str());
    std::fflush(stdout);
    while (!signals.exit_requested()) {
        recording.steps.emplace_back();
        capture.poll();
        probes.sleep_for(Capture::poll_interval);
    }
    recording.steps.emplace_back();
    recording.end = probes.now();
    capture.finish(recording.end);
    return recording;
}

} // namespace
} // namespace ts::fixture

int main(int argc, char** argv) try {
    const auto ring_bytes = argc >= 3 ? ts::to_integer<std::uint64_t>(argv[2]) : std::nullopt;
    if (!ring_bytes) {
        std::fputs("Usage: record_fixture FILE RING_BYTES [--no-switches] [INLINED_FUNCTION...]\n",
                   stderr);
        return 2;
    }
    ts::ProbeOptions options{ts::Attach::fentry, {argv + 3, argv + argc}, *ring_bytes};
    options.switches = std::erase(options.avoid, "--no-switches") == 0;
    ts::fixture::save(ts::fixture::record(options), argv[1]);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "record_fixture: %s\n", error.what());
    return 1;
}
