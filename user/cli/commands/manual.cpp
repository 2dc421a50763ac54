// The man page is generated from the definitions of the options.
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/commands/all_commands.hpp"
#include "cli/parser/help.hpp"
#include "output/common/glossary.hpp"

namespace ts {
namespace {

// Escapes text for roff. The result is safe at the start of a line too.
std::string roff(std::string_view text) {
    std::string escaped = "\\&";
    for (const char letter : text) {
        escaped += letter == '\\'   ? "\\e"
                   : letter == '-'  ? "\\-"
                   : letter == '\'' ? "\\(aq"
                   : letter == '\n' ? " "
                                    : std::string(1, letter);
    }
    return escaped;
}

std::string section_of(const Command& command) {
    std::string text = format(".SH {}\n\\fB{}\\fR\n.PP\n{}.\n", roff(command.name),
                              roff(usage_of(command)), roff(command.summary));
    std::string_view section;
    for (const Option& option : command.options) {
        if (option.section != section)
            text += format(".SS {}\n", roff(option.section));
        section = option.section;
        text += format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(format_names(option)),
                       roff(option.value), roff(option.help));
    }
    text += ".SS Examples\n";
    for (const Example& example : command.examples)
        text += format(".TP\n\\fB{}\\fR\n{}\n", roff(example.line), roff(example.meaning));
    return text;
}

std::string manual(const std::vector<Command>& commands) {
    std::string text =
        format(".TH THROTTLESCOPE 8 \"\" \"throttlescope {}\"\n.nh\n.ad l\n.SH NAME\n"
               "throttlescope \\- show each stall that a CPU limit causes\n"
               ".SH SYNOPSIS\n{}\n.SH DESCRIPTION\n{}\n",
               version(), roff(general_usage), roff(description));
    for (const Command& command : commands)
        text +=
            format(".TP\n\\fB{}\\fR{}\n{}\n", command.name,
                   &command == &commands.front() ? " (the default)" : "", roff(command.summary));
    for (const Command& command : commands)
        text += section_of(command);
    text += ".SH GLOSSARY\n";
    for (const Glossary::Term& term : glossary().terms)
        text += format(".TP\n\\fB{}\\fR\n{}\n", roff(term.word), roff(term.meaning));
    return text + format(".SH EXIT STATUS\n{}\n.SH SEE ALSO\n.BR cgroups (7),\n.BR sched (7),\n"
                         "and the manual in\n.IR share/doc/throttlescope .\n",
                         roff(exit_statuses));
}

} // namespace

Command manual_command() {
    Command command;
    command.name = "manual";
    command.summary = "Print the man page";
    command.examples = {
        {"throttlescope manual | man -l -", "Read about every command and option."}};
    command.run = [] { return print(manual(all_commands())); };
    return command;
}

} // namespace ts
