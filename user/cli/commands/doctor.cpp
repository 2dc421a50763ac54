#include "app/commands/doctor.hpp"
#include "cli/commands/all_commands.hpp"
#include "cli/parser/common_options.hpp"

namespace ts {

Command doctor_command() {
    const auto options = std::make_shared<DoctorOptions>();
    Command command;
    command.name = "doctor";
    command.summary = "Check whether this node can be traced, and say what to change if not";
    command.add("Node", {host_root_option(options->host_root)});
    add_output_options(command, options->output, formats_with(&Format::doctor));
    add_probe_options(command, options->probes);
    command.examples = {
        {"throttlescope doctor", "Check the node. The exit status is 3 if it cannot be traced."},
        {"throttlescope doctor --attach kprobe --json",
         "Check whether it can be traced with kprobes alone."}};
    command.run = [=] { return run_doctor(*options); };
    return command;
}

} // namespace ts
