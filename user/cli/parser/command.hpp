// A command is described as data. The parser, the help, the man page and the shell completion all
// use that one description.
#pragma once

#include "base/error.hpp"

#include <functional>
#include <vector>

namespace ts {

struct Option {
    std::string names; // An example is "-o,--output".
    std::string value; // This is the value's name in the help. It is empty for a flag.
    std::string help;
    // It is called each time that the option is given, with "" for a flag. It can throw a usage
    // Error.
    std::function<void(const std::string&)> set;
    std::vector<std::string> choices = {}; // Shell completion offers these.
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
    // `add_file` is called for each operand, if the command takes any. `operand` is for the help.
    std::string operand;
    std::vector<std::string> operand_choices; // These are set if the operand is not a trace.
    std::function<void(const std::string&)> add_file;
    // It is called with the words after "--", if the command can run a program.
    std::function<void(std::vector<std::string>)> set_program;
    std::function<ExitStatus()> run;

    void add(const std::string& section, std::vector<Option> more);
    void remove(const std::vector<std::string_view>& names);
};

// Prints the text to standard output.
ExitStatus print(const std::string& text);

// Parses the arguments, without the program's name, and runs the command that they name.
// The first command is the default.
ExitStatus run_command_line(std::vector<std::string> arguments,
                            const std::vector<Command>& commands);

} // namespace ts
