// Each file in this folder defines the options of one command. app/commands/ does the work.
#pragma once

#include "cli/parser/command.hpp"

#include <memory>

namespace ts {

struct ReportOptions;

Command live_command();
Command top_command();
Command events_command();
Command report_command();
Command profile_command();
Command record_command();
Command serve_command();
Command whatif_command();
Command rightsize_command();
Command simulate_command();
Command limits_command();
Command doctor_command();
Command glossary_command();
Command completion_command();
Command manual_command();

// Returns `report`, which will store its parsed options there.
Command report_command_with(const std::shared_ptr<ReportOptions>& options);

// Returns the commands that follow the word `plugin`. They are for the kubectl plugin, so the help
// and the man page do not list them.
std::vector<Command> plugin_commands();

// Returns every command. The first one is the default.
inline std::vector<Command> all_commands() {
    return {live_command(),      top_command(),        events_command(), report_command(),
            profile_command(),   record_command(),     serve_command(),  whatif_command(),
            rightsize_command(), simulate_command(),   limits_command(), doctor_command(),
            glossary_command(),  completion_command(), manual_command()};
}

} // namespace ts
