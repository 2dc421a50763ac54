// The options that commands share, so that each has the same form on all of them.
#pragma once

#include "capture/loader/probes.hpp"
#include "cli/parser/command.hpp"
#include "output/common/condition.hpp"
#include "output/common/output.hpp"
#include "output/text/live.hpp"
#include "trace/time_spec.hpp"

namespace ts {

struct OutputOptions {
    Format format = Format::text;
    bool format_given = false;
    std::string path;
};

struct SelectorOptions {
    std::vector<std::string> cgroups;
    std::vector<int> pids;
    std::vector<std::string> units;
    std::vector<std::string> namespaces;
    std::vector<std::string> pods;
    std::vector<std::string> containers;
    bool operator==(const SelectorOptions&) const = default;
};

struct SourceOptions {
    SelectorOptions select;
    std::string host_root;
    std::optional<Duration> duration;
    std::vector<std::string> program;
    std::optional<std::int64_t> millicores;
    std::optional<Duration> period;
    std::optional<Duration> burst;
    ProbeOptions probes;

    std::string save; // where to record to
    bool force = false;

    // In place of the kernel.
    std::vector<std::string> files;
    std::optional<TimeSpec> from;
    std::optional<TimeSpec> to;
    bool quiet = false; // for a second reading
};

// The options must outlive the command.
void add_selectors(Command& command, SelectorOptions& select, std::string& host_root);
void add_trace_options(Command& command, SourceOptions& options);
void add_file_options(Command& command, SourceOptions& options);
void add_saving_options(Command& command, SourceOptions& options);
// Those three.
void add_source_options(Command& command, SourceOptions& options);
std::vector<Option> recording_options(SourceOptions& options);
void add_output_options(Command& command, OutputOptions& options,
                        const std::vector<Format>& formats = {Format::text, Format::json});
void add_gate_option(Command& command, std::vector<Condition>& conditions, bool modelled = false);
void add_probe_options(Command& command, ProbeOptions& options);

// The limit for the temporary group, if one was asked for. Refuses options that do not go together.
std::optional<Limit> requested_limit(const SourceOptions& options);

// The position of `word` among `choices`, in any case and with or without a plural s.
std::size_t parse_choice(std::string_view word, const std::vector<std::string>& choices);

// The same for a list with commas, where `all` stands for every choice and `none` for none.
std::vector<std::size_t> parse_choices(std::string_view list, std::vector<std::string> choices);

Option histogram_option(LiveStyle& style, std::string_view usual);
Option per_thread_option(LiveStyle& style);
Option duration_option(SourceOptions& options);
Option host_root_option(std::string& host_root);

// Millicores, or nothing for `none`.
std::optional<std::int64_t> parse_limit(const std::string& text);
std::uint32_t parse_threads(const std::string& text);
Duration parse_period(const std::string& text);
Duration parse_run_time(const std::string& text);
std::uint64_t parse_size(const std::string& text, std::uint64_t least);
std::string parse_file_name(const std::string& path);

int parse_positive(std::string_view text);

} // namespace ts
