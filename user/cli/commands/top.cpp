#include "app/commands/top.hpp"
#include "cli/commands/all_commands.hpp"
#include "cli/parser/common_options.hpp"

namespace ts {

Command top_command() {
    const auto options = std::make_shared<SourceOptions>();
    Command command;
    command.name = "top";
    command.summary = "Show every group on one screen, live or from a trace";
    add_source_options(command, *options);
    // It runs no command, because the command would have to share the terminal.
    command.set_program = {};
    command.remove({"--limit", "--period", "--burst"});
    add_probe_options(command, options->probes);
    command.examples = {{"throttlescope top", "Show the node's limited cgroups. Press ? for help."},
                        {"throttlescope top node.trace",
                         "Step through a trace. Press w to go to the longest stall."}};
    command.run = [=] { return run_top(*options); };
    return command;
}

} // namespace ts
