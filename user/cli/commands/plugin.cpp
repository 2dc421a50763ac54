#include "app/plugin/hold.hpp"
#include "app/plugin/relay.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/commands/all_commands.hpp"
#include "cli/parser/values.hpp"

namespace ts {
namespace {

using Text = const std::string&;

std::pair<std::string, std::string> split_at_equals(Text text) {
    const std::size_t sign = text.find('=');
    refuse_if(sign == 0 || sign == std::string::npos, format("{} is not NAME=VALUE", quote(text)));
    return {text.substr(0, sign), text.substr(sign + 1)};
}

std::pair<std::string, std::uint64_t> parse_file(Text text) {
    const auto [name, digits] = split_at_equals(text);
    const auto size = to_integer<std::uint64_t>(digits);
    refuse_if(!size || name.find('/') != std::string::npos,
              format("{} is not a file's name and its size", quote(text)));
    return {name, size.value_or(0)};
}

// It takes the options of `report`, so that a wrong one is refused before anything is recorded.
Command hold_command() {
    const auto options = std::make_shared<ReportOptions>();
    Command command = report_command_with(options);
    command.name = "hold";
    command.summary = "Check this node for the kubectl plugin, and wait while it is connected";
    command.examples.clear();
    command.run = [=] { return run_hold(*options); };
    return command;
}

Command wait_command() {
    Command command;
    command.name = "wait";
    command.summary = "Wait while the kubectl plugin is connected";
    command.run = run_wait;
    return command;
}

Command relay_command() {
    const auto options = std::make_shared<RelayOptions>();
    Command command;
    command.name = "relay";
    command.summary = "Run a command of throttlescope for the kubectl plugin";
    command.add("Options",
                {{"--holder", "PID", "End when this process has exited.",
                  [=](Text text) { options->holder = parse_positive(text); }},
                 {"--file", "NAME=BYTES", "Take this file from standard input.",
                  [=](Text text) { options->files.push_back(parse_file(text)); }},
                 {"--env", "NAME=VALUE", "Set this variable for the command.",
                  [=](Text text) { options->environment.push_back(split_at_equals(text)); }},
                 {"--columns", "N", "Let the command write to a terminal of this width.",
                  [=](Text text) { options->columns = parse_positive(text); }},
                 {"--interactive", "", "Give the command this terminal.",
                  [=](Text /*none*/) { options->interactive = true; }}});
    command.set_program = [=](std::vector<std::string> words) {
        options->arguments = std::move(words);
    };
    command.run = [=] {
        refuse_if(options->holder == 0 || options->arguments.empty(),
                  "relay needs --holder, and a command after --");
        return run_relay(*options);
    };
    return command;
}

} // namespace

std::vector<Command> plugin_commands() {
    return {hold_command(), wait_command(), relay_command()};
}

} // namespace ts
