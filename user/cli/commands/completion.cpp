// The completion scripts for shells are generated from the definitions of the options.
#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/commands/all_commands.hpp"
#include "cli/parser/values.hpp"

namespace ts {
namespace {

std::vector<std::string> names_of(const Option& option) {
    const auto names = split(option.names, ',');
    return {names.begin(), names.end()};
}

bool takes_a_file(const Option& option) {
    return option.value == "FILE" || option.value == "OTHER";
}

bool takes_a_folder(const Option& option) {
    return option.value == "DIR" || option.value == "PATH";
}

// Returns the branch that sets the variables of the bash function for one command.
std::string bash_case(const Command& command) {
    std::vector<std::string> all{"--help"};
    std::string values;
    for (const Option& option : command.options) {
        std::ranges::copy(names_of(option), std::back_inserter(all));
        if (option.value.empty())
            continue;
        values += format("        {}) {} ;;\n", join(names_of(option), " | "),
                         takes_a_file(option) ? "kind='file'"
                         : takes_a_folder(option)
                             ? "kind=directory"
                             : format("kind=value words='{}'", join(option.choices, " ")));
    }
    return format("    {})\n        options='{}' {}\n        case $previous in\n{}"
                  "        esac\n        ;;\n",
                  command.name, join(all, " "),
                  !command.operand_choices.empty()
                      ? format("words='{}'", join(command.operand_choices, " "))
                  : command.add_file ? "files=1"
                                     : "",
                  values);
}

std::string bash_completion(const std::vector<Command>& commands) {
    std::vector<std::string> names;
    std::string cases;
    for (const Command& command : commands) {
        names.push_back(command.name);
        cases += bash_case(command);
    }
    return format(R"sh(# shellcheck shell=bash
_throttlescope() {{
    local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
    local commands='{}' command=${{COMP_WORDS[1]}}
    local options='' words='' kind='' files='' prefix='' i
    # The shell splits --format=json in three.
    if [[ $current == = ]]; then
        current=''
    elif [[ $previous == = ]]; then
        previous=${{COMP_WORDS[COMP_CWORD - 2]}}
    fi
    [[ $COMP_CWORD -gt 1 && " $commands " == *" $command "* ]] || command={}
    case $command in
{}    esac
    for ((i = 1; i < COMP_CWORD; ++i)); do
        [[ ${{COMP_WORDS[i]}} == -- ]] || continue
        kind='file'
        ((i + 1 < COMP_CWORD)) || kind='command'
        break
    done
    if [[ $kind == value ]]; then
        [[ $current != *,* ]] || prefix=${{current%,*}},
    elif [[ -z $kind ]]; then
        if [[ $current == -* ]] || [[ -z $files$words ]]; then
            words=$options
        elif ((COMP_CWORD == 1)) && [[ $current != *[./]* ]]; then
            words=$commands
        elif [[ -n $files ]]; then
            kind='file'
        fi
    fi
    if [[ -n $kind && $kind != value ]]; then
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -A "$kind" -- "$current")
    else
        mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "$words" -- "${{current#"$prefix"}}")
    fi
}}
complete -F _throttlescope throttlescope
)sh",
                  join(names, " "), commands.front().name, cases);
}

// Escapes text for use in single quotes, in an argument of zsh's _arguments.
std::string zsh_text(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        if (letter == '[' || letter == ']' || letter == ':' || letter == '\\')
            escaped += '\\';
        escaped += letter == '\'' ? "'\\''" : std::string(1, letter);
    }
    return escaped;
}

std::string zsh_action(const Option& option) {
    if (option.choices.empty())
        return takes_a_file(option) ? "_files" : takes_a_folder(option) ? "_files -/" : " ";
    const std::string choices = join(option.choices, " ");
    return option.value == "LIST" ? "_values -s , choice " + choices : format("({})", choices);
}

std::string zsh_case(const Command& command) {
    std::vector<std::string> specs{"'--help[Show the options and examples]'"};
    for (const Option& option : command.options) {
        for (const std::string& name : names_of(option)) {
            const bool has_value = !option.value.empty();
            specs.push_back(format(
                "'*{}{}[{}]{}'", name,
                !has_value               ? ""
                : name.starts_with("--") ? "="
                                         : "+",
                zsh_text(option.help),
                has_value ? format(":{}:{}", zsh_text(option.value), zsh_action(option)) : ""));
        }
    }
    if (!command.operand_choices.empty())
        specs.push_back(format("':{}:({})'", command.operand, join(command.operand_choices, " ")));
    else if (command.add_file)
        specs.emplace_back("'*:trace:_files'");
    return format("    {})\n        _arguments \\\n            {}\n        ;;\n", command.name,
                  join(specs, " \\\n            "));
}

std::string zsh_completion(const std::vector<Command>& commands) {
    std::string summaries;
    std::string cases;
    for (const Command& command : commands) {
        summaries += format("        '{}:{}'\n", command.name, zsh_text(command.summary));
        cases += zsh_case(command);
    }
    return format(R"sh(#compdef throttlescope
_throttlescope() {{
    local command={} dashes=${{words[(ie)--]}}
    local -a summaries=(
{}    )
    if ((dashes < CURRENT)); then
        shift $dashes words
        ((CURRENT -= dashes))
        _normal
        return
    elif ((CURRENT == 2)) && [[ $PREFIX != -* && $PREFIX != *[./]* ]]; then
        _describe command summaries
        return
    elif ((CURRENT > 2)) && [[ -n ${{(M)summaries:#$words[2]:*}} ]]; then
        command=$words[2]
        shift words
        ((CURRENT--))
    fi
    case $command in
{}    esac
}}
if [[ $funcstack[1] == _throttlescope ]]; then
    _throttlescope "$@"
else
    compdef _throttlescope throttlescope
fi
)sh",
                  commands.front().name, summaries, cases);
}

} // namespace

Command completion_command() {
    const auto shells = std::make_shared<std::vector<std::string>>();
    Command command;
    command.name = "completion";
    command.summary = "Print the completion script for bash or zsh";
    command.operand = "SHELL";
    command.operand_choices = {"bash", "zsh"};
    command.add_file = [=](const std::string& word) { shells->push_back(word); };
    command.examples = {{"throttlescope completion bash",
                         "Print the script, to save it in a file or to source it."}};
    command.run = [shells, choices = command.operand_choices] {
        if (shells->size() != 1)
            throw Error(ExitStatus::usage, "completion needs one shell: bash or zsh");
        const std::string& shell = shells->front();
        const bool is_bash = parse_choice(shell.substr(shell.rfind('/') + 1), choices) == 0;
        return print((is_bash ? bash_completion : zsh_completion)(all_commands()));
    };
    return command;
}

} // namespace ts
