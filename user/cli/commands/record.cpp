#include "analysis/detect/analyzer.hpp"
#include "app/live_session.hpp"
#include "app/trace_recorder.hpp"
#include "base/format.hpp"
#include "base/units.hpp"
#include "output/common/labels.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

// What has been recorded so far.
class Progress : public Listener {
public:
    void on_start(Time start, const Host& /*host*/) override { start_ = now_ = start; }
    Time on_time(Time now) override {
        now_ = now;
        return now + 100ms;
    }
    void on_loss(Time /*time*/, const Losses& lost) override { lost_ += lost; }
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

    void comment() const {
        if (!saw_a_group_)
            warn("no selected cgroup had a CPU limit");
        if (command_ && command_->failed())
            warn(format_command(*command_));
    }

private:
    Time start_;
    Time now_;
    std::uint64_t stalls_ = 0;
    Losses lost_;
    bool saw_a_group_ = false;
    std::optional<CommandResult> command_;
};

struct Settings {
    SourceOptions trace;
    Rotation rotation;
};

void check(const Settings& settings) {
    if (settings.trace.save.empty())
        throw Error(ExitStatus::usage, "record needs -o FILE",
                    "For example: throttlescope record -o node.trace");
    if (settings.rotation.max_files && !settings.rotation.bytes)
        throw Error(ExitStatus::usage, "--max-files needs --rotate SIZE");
    if (settings.rotation.bytes && settings.trace.save == "-")
        throw Error(ExitStatus::usage, "--rotate needs a file's name, not standard output");
}

ExitStatus run(const Settings& settings) {
    check(settings);
    const SourceOptions& options = settings.trace;
    TraceRecorder recorder(options.save, options.force, false, settings.rotation);
    Progress progress;
    Analyzer analyzer(progress);
    Controls controls;
    const auto on_poll = [&] {
        if (recorder.wants_snapshot())
            controls.ask_for_snapshot();
        show_status(progress.text(recorder));
        return true;
    };
    const ExitStatus status = trace_kernel(options, {.sinks = {&recorder, &analyzer},
                                                     .uses_standard_output = recorder.is_standard(),
                                                     .on_poll = on_poll,
                                                     .controls = &controls})
                                  .status;
    recorder.finish();
    inform(format("Wrote {}: {}", recorder.name(), progress.text(recorder)));
    progress.comment();
    return status;
}

} // namespace

Command record_command() {
    using Text = const std::string&;
    const auto settings = std::make_shared<Settings>();
    SourceOptions& options = settings->trace;
    Command command;
    command.name = "record";
    command.summary = "Write a trace, to be read later and elsewhere, with no root";
    command.operand = "-o FILE";
    command.add("Recording",
                {{"-o,--output", "FILE", "the trace, or - for standard output",
                  [&](Text text) { options.save = parse_file_name(text); }},
                 {"--rotate", "SIZE", "begin a new, numbered file once one has this size: 100MB",
                  [=](Text text) { settings->rotation.bytes = parse_size(text, 4096); }},
                 {"--max-files", "N", "keep only the latest N of those",
                  [=](Text text) { settings->rotation.max_files = parse_positive(text); }}});
    command.add("Recording", recording_options(options));
    add_trace_options(command, options);
    add_probe_options(command, options.probes);
    command.examples = {{"throttlescope record -o node.trace --duration 5m",
                         "five minutes of every limited cgroup"},
                        {"throttlescope record -o app.trace --pid 4242 --switches",
                         "one service, thread by thread"},
                        {"throttlescope record -o node.trace --rotate 100MB --max-files 10",
                         "without end, in about a gigabyte"}};
    command.run = [=] { return run(*settings); };
    return command;
}

} // namespace ts
