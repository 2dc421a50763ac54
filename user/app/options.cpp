#include "app/options.hpp"

#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "domain/limit.hpp"
#include "trace/scanner.hpp"

#include <algorithm>

namespace ts {
namespace {

void check_kernel_options(const SourceOptions& options) {
    refuse_if(options.from || options.to, "--from and --to are for reading a trace",
              "Give the name of the trace file. To end live tracing, use --duration.");
    refuse_if(!options.logs.files.empty(),
              "--request-log needs a trace, and cannot be used while tracing the kernel",
              "Record a trace first, and then give its name. To see requests as they happen, use "
              "--requests.");
}

bool overwrites(const OutputOptions& output, const std::string& input) {
    return output.path != "-" && is_same_file(output.path, input == "-" ? "/dev/stdin" : input);
}

} // namespace

void check_file_options(const SourceOptions& options) {
    const ProbeOptions& probes = options.probes;
    const std::pair<bool, const char*> kernel_options[] = {
        {!options.program.empty(), "a command to run"},
        {options.millicores || options.period || options.burst, "--limit, --period or --burst"},
        {!options.select.pids.empty(), "--pid"},
        {probes.requests, "--requests"},
        {!options.host_root.empty(), "--host-root"},
        {!options.save.empty() || options.force || probes.switches,
         "--save, --force or --switches"},
        {probes.attach || probes.ring_bytes != 0 || !probes.avoid.empty(),
         "--attach, --ring-size or --avoid"}};
    refuse_if(probes.stack_rate != 0,
              format("--stacks or --stack-rate is for tracing the kernel, and cannot be used with "
                     "the trace {}",
                     quote(options.files.front())),
              "Leave it out. If the trace has samples, they are shown.");
    for (const auto& [given, what] : kernel_options)
        refuse_if(given,
                  format("{} is for tracing the kernel, and cannot be used with the trace {}", what,
                         quote(options.files.front())),
                  "To select in a trace, use --pod, --container, --unit or --cgroup. To run a "
                  "program, put it after --.");
    refuse_if(options.to && options.duration,
              "--to and --duration cannot be used together, because both set the end");
}

void check_source(const SourceOptions& options, const OutputOptions& output) {
    if (options.files.size() > 1)
        throw Error(ExitStatus::usage,
                    format("this command reads one trace at a time, and {} is a second one",
                           quote(options.files.back())),
                    "Only report reads several traces. To run a program, put it after --.");
    if (!options.files.empty())
        check_file_options(options);
    else
        check_kernel_options(options);
    check_destinations(options, output);
}

void check_destinations(const SourceOptions& options, const OutputOptions& output) {
    refuse_if(options.force && options.save.empty(), "--force needs --save");
    refuse_if(options.save == "-" && (output.path.empty() || output.path == "-"),
              "the trace and the results cannot both go to standard output", "Add -o FILE.");
    refuse_if(!options.save.empty() && options.save != "-" &&
                  is_same_file(options.save, output.path),
              "the trace and the results cannot both go to " + quote(output.path));
    refuse_if(
        trace::is_trace_file(output.path) ||
            std::ranges::any_of(options.files,
                                [&](const std::string& file) { return overwrites(output, file); }),
        format("-o: {} is a trace, and the results would overwrite it", quote(output.path)),
        "To read the trace, give its name without -o.");
    refuse_if(
        trace::may_hold_trace(output.path),
        format("-o: {} may hold a trace, and the results would overwrite it", quote(output.path)),
        "Choose another name, or delete the file first.");
    check_logs(options.logs, output);
    refuse_shared_standard_input({options.files, options.logs.files});
}

void check_logs(const RequestLogOptions& logs, const OutputOptions& output) {
    refuse_if(logs.offset && logs.files.empty(),
              format("{} needs {}", logs.offset_option, logs.files_option));
    for (auto file = logs.files.begin(); file != logs.files.end(); ++file) {
        refuse_if(overwrites(output, *file),
                  format("-o: {} is a request log, and the results would overwrite it",
                         quote(output.path)));
        refuse_if(std::any_of(logs.files.begin(), file,
                              [&](const std::string& other) { return is_same_file(*file, other); }),
                  format("{} names {} twice, so its requests would be counted twice",
                         logs.files_option, quote(*file)));
    }
}

void refuse_shared_standard_input(std::initializer_list<std::vector<std::string>> lists_of_files) {
    std::ptrdiff_t uses = 0;
    for (const std::vector<std::string>& files : lists_of_files)
        uses += std::ranges::count(files, "-");
    refuse_if(uses > 1, "standard input can be read only once, but - is given more than once",
              "Save the others to files first.");
}

std::optional<Limit> requested_limit(const SourceOptions& options) {
    if (!options.millicores) {
        if (options.period || options.burst)
            throw Error(ExitStatus::usage,
                        format("{} needs --limit", options.period ? "--period" : "--burst"),
                        "For example: throttlescope --limit 500m --period 10ms -- COMMAND");
        return std::nullopt;
    }
    if (options.program.empty())
        throw Error(ExitStatus::usage,
                    "--limit needs a command to run: throttlescope never changes an existing limit",
                    "For example: throttlescope --limit 500m -- COMMAND");
    if (options.select != SelectorOptions{})
        throw Error(
            ExitStatus::usage,
            "--limit shows only its own temporary cgroup, so it cannot be used with a selector");

    return make_limit(*options.millicores, options.period.value_or(default_period),
                      options.burst.value_or(Duration()));
}

} // namespace ts
