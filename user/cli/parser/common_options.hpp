// The options that commands share, so that each option works the same way in all of them. The
// values that they fill in must outlive the command.
#pragma once

#include "app/options.hpp"
#include "cli/parser/command.hpp"
#include "cli/parser/values.hpp"
#include "output/format.hpp"
#include "query/condition.hpp"

namespace ts {

constexpr const char* period_help =
    "The period (default 100ms). The quota is scaled, so the limit stays the same.";
constexpr const char* burst_help = "How much unused quota the group may save up, such as 50ms.";

void add_selectors(Command& command, SelectorOptions& select, std::string& host_root);
void add_requests_option(Command& command, ProbeOptions& options);
void add_stacks_options(Command& command, ProbeOptions& options);
void add_trace_options(Command& command, SourceOptions& options);
void add_file_options(Command& command, SourceOptions& options);
std::vector<Option> request_log_options(RequestLogOptions& logs, const std::string& files_help,
                                        const std::string& offset_help);
void add_saving_options(Command& command, SourceOptions& options);
// Adds the trace, file and saving options together.
void add_source_options(Command& command, SourceOptions& options);
// The first of the formats is the default.
void add_output_options(Command& command, OutputOptions& options,
                        const std::vector<const Format*>& formats);
void add_gate_option(Command& command, std::vector<Condition>& conditions, bool simulated = false);
void add_probe_options(Command& command, ProbeOptions& options);

std::vector<Option> recording_options(SourceOptions& options);
Option top_option(ViewOptions& view, const std::string& help);
Option histogram_option(ViewOptions& view, std::string_view default_list);
Option per_thread_option(ViewOptions& view);
Option goal_option(std::vector<Condition>& goals, const std::string& help);
Option duration_option(SourceOptions& options);
Option host_root_option(std::string& host_root);

} // namespace ts
