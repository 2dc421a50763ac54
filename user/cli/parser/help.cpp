#include "cli/parser/help.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

namespace ts {
namespace {

constexpr std::size_t line_width = 80;
constexpr std::size_t meaning_column = 24;

std::string row(std::string_view term, std::string_view meaning) {
    std::string text;
    std::string line = format("  {:<{}}", term, meaning_column - 3);
    for (const std::string_view word : split(meaning, ' ')) {
        if (line.size() + 1 + word.size() > line_width ||
            (text.empty() && term.size() > meaning_column - 3)) {
            text += line + "\n";
            line.assign(meaning_column - 1, ' ');
        }
        line += format(" {}", word);
    }
    return text + line + "\n";
}

std::string options_text(const Command& command) {
    std::string text;
    std::string_view section;
    for (const Option& option : command.options) {
        if (option.section != section)
            text += format("\n{}:\n", option.section);
        section = option.section;
        text += row(format("{} {}", format_names(option), option.value), option.help);
    }
    return text;
}

std::string examples_text(const std::vector<Example>& examples) {
    std::string text = "\nExamples:\n";
    for (const Example& example : examples)
        text += format("  {}\n      {}\n", example.line, example.meaning);
    return text;
}

} // namespace

std::string format_names(const Option& option) {
    const auto names = split(option.names, ',');
    return join({names.begin(), names.end()}, ", ");
}

std::string usage_of(const Command& command) {
    return format("throttlescope {}{}{}{}", command.name,
                  command.operand.empty() ? "" : " " + command.operand,
                  command.options.empty() ? "" : " [OPTIONS]",
                  command.set_program ? " [-- COMMAND ARGS]" : "");
}

std::string command_help(const Command& command) {
    return format("Usage: {}\n\n{}.\n", usage_of(command), command.summary) +
           options_text(command) + examples_text(command.examples);
}

std::string general_help(const std::vector<Command>& commands) {
    std::string text = format("Usage: {}\n\n{}\n\nSubcommands (each has its own --help):\n",
                              general_usage, description);
    std::vector<Example> examples = commands.front().examples;
    for (const Command& command : commands) {
        const bool is_default = &command == &commands.front();
        text += row(command.name + (is_default ? " (the default)" : ""), command.summary);
        if (!is_default && !command.options.empty())
            examples.push_back(command.examples.front());
    }
    return text + options_text(commands.front()) + "\nOther:\n" +
           row("-h, --help", "Show this help.") + row("-V, --version", "Show the version.") +
           format("\nExit status: {}\n", exit_statuses) + examples_text(examples);
}

} // namespace ts
