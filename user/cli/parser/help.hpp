#pragma once

#include "cli/parser/command.hpp"

namespace ts {

constexpr std::string_view general_usage =
    "throttlescope [SUBCOMMAND] [FILE] [OPTIONS] [-- COMMAND ARGS]";
constexpr std::string_view description =
    "Shows each stall that a CPU limit causes, as it happens or from a trace.\n"
    "Tracing needs root. Reading a trace FILE does not.";
constexpr std::string_view exit_statuses =
    "0 done, 1 failed, 2 wrong usage, 3 this node cannot be traced,\n"
    "4 a --fail-if check failed, 5 the traced command failed.";

std::string usage_of(const Command& command);
// Returns text such as `-o, --output`.
std::string format_names(const Option& option);

std::string command_help(const Command& command);

// Lists the commands, and the options of the default one.
std::string general_help(const std::vector<Command>& commands);

} // namespace ts
