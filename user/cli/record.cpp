#include "analysis/analyzer.hpp"
#include "base/format.hpp"
#include "base/units.hpp"
#include "cli/recording.hpp"
#include "cli/session.hpp"
#include "view/words.hpp"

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

    [[nodiscard]] std::string text(const Recording& recording) const {
        Losses lost = lost_;
        lost.unstored += recording.dropped_events();
        return format("{:.1f} s · {} · {} · {}{}", ratio(now_ - start_, 1s),
                      show_count(recording.events(), "event"), show_bytes(recording.bytes()),
                      show_count(stalls_, "stall"),
                      lost == Losses{} ? "" : " · INCOMPLETE: lost " + show_losses(lost));
    }

    void comment() const {
        if (!saw_a_group_)
            warn("no selected cgroup had a CPU limit");
        if (command_ && command_->failed())
            warn(show_command(*command_));
    }

private:
    Time start_;
    Time now_;
    std::uint64_t stalls_ = 0;
    Losses lost_;
    bool saw_a_group_ = false;
    std::optional<CommandResult> command_;
};

ExitStatus run(const TraceOptions& options) {
    if (options.save.empty())
        throw Error(ExitStatus::usage, "record needs -o FILE",
                    "For example: throttlescope record -o node.trace");
    Recording recording(options.save, options.force);
    Progress progress;
    Analyzer analyzer(progress);
    const auto show_progress = [&] {
        show_status(progress.text(recording));
        return true;
    };
    const ExitStatus status = trace_kernel(options, {{&recording, &analyzer},
                                                     recording.destination().is_standard(),
                                                     show_progress})
                                  .status;
    recording.finish();
    tell_user(format("Wrote {}: {}", recording.destination().name(), progress.text(recording)));
    progress.comment();
    return status;
}

} // namespace

Command record_command() {
    const auto options = std::make_shared<TraceOptions>();
    Command command;
    command.name = "record";
    command.summary = "Write a trace, to be read later and elsewhere, with no root";
    command.operand = "-o FILE";
    std::vector<Option> saving = recording_options(*options);
    saving.insert(saving.begin(),
                  {"-o,--output", "FILE", "the trace, or - for standard output",
                   [=](const std::string& text) { options->save = parse_file_name(text); }});
    command.add("Recording", std::move(saving));
    add_trace_options(command, *options);
    add_probe_options(command, options->probes);
    command.examples = {{"throttlescope record -o node.trace --duration 5m",
                         "five minutes of every limited cgroup"},
                        {"throttlescope record -o app.trace --pid 4242 --switches",
                         "one service, thread by thread"}};
    command.run = [=] { return run(*options); };
    return command;
}

} // namespace ts
