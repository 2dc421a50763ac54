#include "cli/parser/command.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/parser/help.hpp"
#include "cli/parser/values.hpp"
#include "output/common/output.hpp"
#include "trace/scanner.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace ts {
namespace {

using Arguments = std::vector<std::string>;

const Command* find_command(const std::vector<Command>& commands, std::string_view name) {
    const auto found = std::ranges::find(commands, name, &Command::name);
    return found == commands.end() ? nullptr : &*found;
}

const Command& require_command(const std::vector<Command>& commands, std::string_view name) {
    if (const Command* command = find_command(commands, name))
        return *command;
    Arguments names;
    for (const Command& command : commands)
        names.push_back(command.name);
    throw Error(
        ExitStatus::usage, format("there is no command {}", quote(name)),
        format("The commands are {}. To run a program, put it after --.", join(names, ", ")));
}

bool is_option(std::string_view word) {
    return word.starts_with('-') && word != "-";
}

// A command's name in the wrong place is more likely to be a mistake than the name of a file.
bool names_a_file(const std::string& word, const std::vector<Command>& commands) {
    return !is_option(word) &&
           (find_command(commands, word) == nullptr || trace::is_trace_file(word));
}

[[noreturn]] void refuse_extra(const std::string& extra, const Command& command,
                               const std::vector<Command>& commands) {
    const std::string see = format("See throttlescope {} --help.", command.name);
    if (find_command(commands, extra) != nullptr)
        throw Error(ExitStatus::usage, format("the command {} must come first", quote(extra)));
    if (is_option(extra))
        throw Error(ExitStatus::usage, format("{} has no option {}", command.name, quote(extra)),
                    see);
    throw Error(ExitStatus::usage, format("{} does not take {}", command.name, quote(extra)),
                (command.set_program ? "Select a cgroup with --cgroup, and put a program to run "
                                       "after --. "
                                     : "") +
                    see);
}

void set_option(const Option& option, const std::string& value) {
    const std::string_view name = split(option.names, ',').back();
    if (value.starts_with("--"))
        throw Error(ExitStatus::usage, format("{} needs a value before {}", name, quote(value)));
    try {
        option.set(value);
    } catch (const Error& error) {
        const std::string_view about_comma =
            has_comma_in_number(value) ? "If the comma is a decimal comma, write a point instead. "
                                         "Use no thousands separators. "
                                       : "";
        throw Error(error.status(), format("{}: {}", name, error.what()),
                    std::string(trim(format("{}{}", about_comma, error.hint()))));
    }
}

void parse(Arguments arguments, const Command& command, const std::vector<Command>& commands) {
    CLI::App app;
    app.set_help_flag();
    app.allow_extras();
    std::vector<const CLI::Option*> parsed;
    for (const Option& option : command.options)
        parsed.push_back(option.value.empty()
                             ? app.add_flag(option.names)
                             : app.add_option(option.names)->type_name(option.value)->take_all());
    try {
        std::ranges::reverse(arguments);
        app.parse(arguments);
    } catch (const CLI::ParseError& error) {
        throw Error(ExitStatus::usage, printable(error.what()),
                    format("See throttlescope {} --help.", command.name));
    }
    for (std::size_t i = 0; i < parsed.size(); ++i) {
        for (const std::string& value : parsed[i]->results())
            set_option(command.options[i], command.options[i].value.empty() ? "" : value);
    }
    for (const std::string& extra : app.remaining()) {
        if (!command.add_file || !names_a_file(extra, commands))
            refuse_extra(extra, command, commands);
        command.add_file(extra);
    }
}

} // namespace

ExitStatus print(const std::string& text) {
    Output output("");
    output.write_and_flush(text);
    return ExitStatus::done;
}

void Command::add(const std::string& section, std::vector<Option> more) {
    // `section` can belong to an earlier option, so it is used before any of them moves.
    for (Option& option : more)
        option.section = section;
    std::ranges::move(more, std::back_inserter(options));
}

void Command::remove(const std::vector<std::string_view>& names) {
    std::erase_if(options,
                  [&](const Option& one) { return std::ranges::count(names, one.names) > 0; });
}

ExitStatus run_command_line(Arguments arguments, const std::vector<Command>& commands) {
    std::optional<Arguments> program;
    if (const auto dashes = std::ranges::find(arguments, "--"); dashes != arguments.end()) {
        program.emplace(dashes + 1, arguments.end());
        arguments.erase(dashes, arguments.end());
    }
    const auto given = [&](std::string_view flag) {
        return std::ranges::count(arguments, flag) > 0;
    };
    bool help = given("--help") || given("-h");
    if (!arguments.empty() && arguments.front() == "help") {
        arguments.erase(arguments.begin());
        help = true;
    }
    if (given("--version") || given("-V"))
        return print(format("throttlescope {}\n", version()));

    // The first word can be a trace for the default command, as in `throttlescope node.trace`.
    const auto is_a_path = [&](const std::string& word) {
        return find_command(commands, word) == nullptr &&
               (word.find_first_of("./") != std::string::npos || trace::is_trace_file(word));
    };
    const bool named =
        !arguments.empty() && !arguments.front().starts_with('-') && !is_a_path(arguments.front());
    const Command& command =
        named ? require_command(commands, arguments.front()) : commands.front();
    if (help)
        return print(named ? command_help(command) : general_help(commands));
    if (named)
        arguments.erase(arguments.begin());

    parse(std::move(arguments), command, commands);
    if (program && !command.set_program)
        throw Error(ExitStatus::usage, format("{} does not run a program", command.name));
    if (program && program->empty())
        throw Error(ExitStatus::usage, "no program follows --");
    if (program)
        command.set_program(std::move(*program));
    return command.run();
}

} // namespace ts
