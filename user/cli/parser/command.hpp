// A command as data, so that one definition serves the parser and the help.
#pragma once

#include "base/error.hpp"

#include <functional>
#include <vector>

namespace ts {

struct Option {
    std::string names; // "-o,--output"
    std::string value; // its name in the help; empty for a flag
    std::string help;
    // Called once for each time it is given, with "" for a flag. Throws a usage Error.
    std::function<void(const std::string&)> set;
    std::vector<std::string> choices = {}; // for a shell to offer
    std::string section = {};
};

struct Example {
    std::string line;
    std::string meaning;
};

struct Command {
    std::string name;
    std::string summary;
    std::vector<Option> options;
    std::vector<Example> examples;
    // Takes each trace that is named, if the command can read one. `operand` is for the help.
    std::string operand;
    std::vector<std::string> operand_choices; // if it is no trace
    std::function<void(const std::string&)> add_file;
    // Takes what follows "--", if the command can run a program.
    std::function<void(std::vector<std::string>)> set_program;
    std::function<ExitStatus()> run;

    void add(const std::string& section, std::vector<Option> more);
    void remove(const std::vector<std::string_view>& names);
};

Command live_command();
Command top_command();
Command events_command();
Command report_command();
Command record_command();
Command serve_command();
Command whatif_command();
Command simulate_command();
Command limits_command();
Command doctor_command();
Command completion_command();
Command manual_command();

std::string_view version();

// To standard output.
ExitStatus print(const std::string& text);

// The default comes first.
std::vector<Command> all_commands();

// Parses the arguments, without the program's name, and runs the command that they name.
// The first command is the default.
ExitStatus run_command_line(std::vector<std::string> arguments,
                            const std::vector<Command>& commands);

} // namespace ts
