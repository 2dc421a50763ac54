#include "app/commands/record.hpp"

#include "analysis/detect/analyzer.hpp"
#include "app/live_session.hpp"
#include "app/trace_recorder.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/units.hpp"
#include "output/common/labels.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

// Progress counts what has been recorded so far.
class Progress : public Listener {
public:
    void on_start(Time start, const Host& /*host*/) override { start_ = now_ = start; }
    Time on_time(Time now) override {
        now_ = now;
        return now + 100ms;
    }
    void on_loss(Time /*time*/, const Losses& lost) override { lost_ += lost; }
    void on_lost_samples(std::uint64_t samples) override { lost_samples_ += samples; }
    void on_end(Time time, const event::End& end) override {
        now_ = time;
        command_ = end.command;
    }
    void on_group(const GroupInfo& /*group*/, Time /*time*/) override { saw_a_group_ = true; }
    void on_stall(const GroupInfo& /*group*/, const Stall& /*stall*/) override { ++stalls_; }

    [[nodiscard]] std::string text(const TraceRecorder& recorder) const {
        Losses lost = lost_;
        lost.unstored += recorder.dropped_events();
        return format("{:.1f} s · {} · {} · {}{}", ratio(now_ - start_, 1s),
                      format_count(recorder.events(), "event"), format_bytes(recorder.bytes()),
                      format_count(stalls_, "stall"),
                      lost == Losses{} ? "" : " · INCOMPLETE: lost " + format_losses(lost));
    }

    void report_problems() const {
        if (!saw_a_group_)
            warn("no selected cgroup had a CPU limit");
        if (lost_samples_ > 0)
            warn(lost_samples_sentence(lost_samples_));
        if (command_ && command_->failed())
            warn(format_command(*command_));
    }

private:
    Time start_;
    Time now_;
    std::uint64_t stalls_ = 0;
    Losses lost_;
    std::uint64_t lost_samples_ = 0;
    bool saw_a_group_ = false;
    std::optional<CommandResult> command_;
};

} // namespace

ExitStatus run_record(const RecordOptions& options) {
    const SourceOptions& source = options.source;
    refuse_if(source.save.empty(), "record needs -o FILE",
              "For example: throttlescope record -o node.trace");
    refuse_if(options.rotation.max_files && !options.rotation.bytes,
              "--max-files needs --rotate SIZE");
    refuse_if(options.rotation.bytes && source.save == "-",
              "--rotate needs a file name, not standard output");
    TraceRecorder recorder(source.save, source.force, false, options.rotation);
    Progress progress;
    Analyzer analyzer(progress);
    SessionControls controls;
    const auto on_poll = [&] {
        if (recorder.wants_snapshot())
            controls.schedule_snapshot();
        show_status(progress.text(recorder));
        return true;
    };
    const ExitStatus status = trace_kernel(source, {.sinks = {&recorder, &analyzer},
                                                    .uses_standard_output = recorder.is_standard(),
                                                    .on_poll = on_poll,
                                                    .controls = &controls})
                                  .status;
    recorder.finish();
    inform(format("Wrote {}: {}", recorder.name(), progress.text(recorder)));
    progress.report_problems();
    return status;
}

} // namespace ts
