#include "cli/commands/all_commands.hpp"
#include "output/text/sections.hpp"

namespace ts {

Command glossary_command() {
    Command command;
    command.name = "glossary";
    command.summary = "Explain the words that the reports use, such as stall and freeze";
    command.examples = {
        {"throttlescope glossary", "Print the glossary, with a drawing of a period."}};
    command.run = [] { return print(glossary_text()); };
    return command;
}

} // namespace ts
