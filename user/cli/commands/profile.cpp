#include "app/commands/profile.hpp"
#include "cli/commands/all_commands.hpp"
#include "cli/parser/common_options.hpp"

namespace ts {
namespace {

Option during_option(During& during) {
    // These are in the order of During.
    const std::vector<std::string> choices{"all", "stalled", "calm"};
    return {"--during", "PERIODS",
            "Use only the samples of these periods: stalled, calm or all (the default).",
            [&during, choices](const std::string& text) {
                during = static_cast<During>(parse_choice(text, choices));
            },
            choices};
}

} // namespace

Command profile_command() {
    const auto options = std::make_shared<ProfileOptions>();
    Command command;
    command.name = "profile";
    command.summary = "Say which code used the quota, and what was different in stalled periods";
    add_source_options(command, options->source);
    command.remove({"--request-log", "--log-offset"});
    command.add(
        "View",
        {during_option(options->during),
         {"--functions", "N", "List N functions. The default is 10, and all in JSON.",
          [=](const std::string& text) { options->functions = parse_positive(text); }},
         top_option(options->view,
                    "Show the N most stalled groups. The default is 3 in text, and else all.")});
    add_output_options(command, options->output, formats_with(&Format::profile));
    add_probe_options(command, options->source.probes);
    command.examples = {
        {"throttlescope profile --pod shop/checkout --duration 30s",
         "Sample a pod's stacks, and compare its stalled periods with its calm ones."},
        {"throttlescope profile node.trace --from 12:04:05 --to 12:04:15",
         "See what ran at 12:04:10, in a trace that was recorded with --stacks."},
        {"throttlescope profile node.trace --during stalled --format folded | flamegraph.pl "
         ">stalled.svg",
         "Draw only the periods that stalled."},
        {"throttlescope profile node.trace -o cpu.pprof", "Write a file for go tool pprof."}};
    command.run = [=] { return run_profile(*options); };
    return command;
}

} // namespace ts
