#pragma once

#include "cli/command.hpp"

namespace ts {

std::string command_help(const Command& command);

// Lists the commands, and the options of the default one.
std::string general_help(const std::vector<Command>& commands);

} // namespace ts
