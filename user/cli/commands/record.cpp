#include "app/commands/record.hpp"
#include "cli/commands/all_commands.hpp"
#include "cli/parser/common_options.hpp"

namespace ts {

Command record_command() {
    const auto options = std::make_shared<RecordOptions>();
    Command command;
    command.name = "record";
    command.summary = "Write a trace, which can be read later on any machine without root";
    using Text = const std::string&;
    SourceOptions& source = options->source;
    command.operand = "-o FILE";
    command.add("Recording",
                {{"-o,--output", "FILE", "The trace file to write, or - for standard output.",
                  [&](Text text) { source.save = parse_file_name(text); }},
                 {"--rotate", "SIZE",
                  "Start a new, numbered file when a file reaches this size, such as 100MB.",
                  [=](Text text) { options->rotation.bytes = parse_size(text, 4096); }},
                 {"--max-files", "N", "Keep only the latest N of the numbered files.",
                  [=](Text text) { options->rotation.max_files = parse_positive(text); }}});
    command.add("Recording", recording_options(source));
    add_trace_options(command, source);
    add_probe_options(command, source.probes);
    command.examples = {{"throttlescope record -o node.trace --duration 5m",
                         "Record every limited cgroup for five minutes."},
                        {"throttlescope record -o app.trace --pid 4242 --switches",
                         "Record one service, with every switch of its threads."},
                        {"throttlescope record -o node.trace --rotate 100MB --max-files 10",
                         "Record until stopped, and keep about the last gigabyte."}};
    command.run = [=] { return run_record(*options); };
    return command;
}

} // namespace ts
