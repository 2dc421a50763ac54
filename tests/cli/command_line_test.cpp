#include "base/text.hpp"
#include "cli/commands/all_commands.hpp"
#include "cli/parser/common_options.hpp"
#include "cli/parser/help.hpp"
#include "support.hpp"

namespace ts {
namespace {

std::vector<std::string> words(std::string_view line) {
    const auto pieces = split(line, ' ');
    return {pieces.begin(), pieces.end()};
}

// The real commands, up to the point at which they would trace.
std::vector<Command> parsing_only() {
    std::vector<Command> commands = all_commands();
    for (Command& command : commands)
        command.run = [kept = command.run] { return ExitStatus::done; };
    return commands;
}

SourceOptions parse(std::string_view line) {
    SourceOptions options;
    Command command;
    add_trace_options(command, options);
    command.run = [] { return ExitStatus::done; };
    run_command_line(words(line), {command});
    return options;
}

TEST(TheCommandLine, RefusesWhatIsWrongAndSaysWhy) {
    for (const auto& mistake : std::vector<std::pair<const char*, const char*>>{
             {"lvie", "no command 'lvie'"},
             {"--json events", "must come first"},
             {"live --colour", "no option '--colour'"},
             {"record make", "after --"},
             {"report x --from yesterday", "--from: 'yesterday' is not a time"},
             {"report --format csv", "one of text, json"},
             {"--duration", "--duration"},
             {"--cgroup --json", "--cgroup needs a value"},
             {"--duration 0s", "--duration: '0s'"},
             {"--period 100", "--period: '100' has no unit"},
             {"--period 100m", "1 ms to 1 s"},
             {"--limit 500M", "--limit: '500M' is ambiguous"},
             {"-o json", "--format json"},
             {"--format xml", "one of text, json"},
             {"--top 0", "above 0"},
             {"--pid self", "'self'"},
             {"--hist stall,lag", "'lag' is not one of stall, freeze, exhausted"},
             {"--interval 1ms", "shorter than 10ms"},
             {"--attach uprobe", "fentry, kprobe"},
             {"--ring-size 1", "between 4K and 1G"},
             {"events --type stal", "'stal'"},
             {"doctor -- ls", "does not run a program"},
             {"--", "no program follows"},
         }) {
        EXPECT_THAT(error_text([&] { run_command_line(words(mistake.first), parsing_only()); }),
                    HasSubstr(mistake.second));
    }
}

TEST(TheCommandLine, TakesEveryExampleInItsOwnHelp) {
    for (const Command& command : parsing_only()) {
        for (const Example& example : command.examples) {
            std::vector<std::string> arguments = words(example.line);
            arguments.erase(arguments.begin());
            arguments.erase(std::ranges::find(arguments, "|"), arguments.end());
            for (std::string& word : arguments)
                std::erase(word, '\'');
            EXPECT_EQ(run_command_line(arguments, parsing_only()), ExitStatus::done);
            EXPECT_THAT(command_help(command), HasSubstr(example.line));
        }
    }
}

TEST(TheCommandLine, LeavesAllAfterTheDashesToTheProgram) {
    const SourceOptions options = parse("--pid=1,2 --pid 3 --cgroup [ab] -- ls --help -- --pid");
    EXPECT_THAT(options.select.pids, ElementsAre(1, 2, 3));
    EXPECT_THAT(options.select.cgroups, ElementsAre("[ab]"));
    EXPECT_THAT(options.program, ElementsAre("ls", "--help", "--", "--pid"));
}

TEST(ALimit, KeepsItsMillicoresWhenThePeriodChanges) {
    EXPECT_EQ(requested_limit(parse("--limit 1200m -- ls")), (Limit{120ms, 100ms, 0ms}));
    EXPECT_EQ(requested_limit(parse("--period 10ms --limit 1.2 --burst 5ms -- ls")),
              (Limit{12ms, 10ms, 5ms}));
}

TEST(ALimit, ThatTheKernelWouldRefuseOrThatHasNoCommandIsRefusedFirst) {
    const auto why = [](const char* line) {
        return error_text([&] { requested_limit(parse(line)); });
    };
    EXPECT_THAT(why("--limit 1"), HasSubstr("never changes an existing limit"));
    EXPECT_THAT(why("--burst 5ms -- ls"), HasSubstr("--burst needs --limit"));
    EXPECT_THAT(why("--limit 1 --pid 1 -- ls"), HasSubstr("cannot be used with"));
    EXPECT_THAT(why("--limit 5m -- ls"), HasSubstr("Raise the limit to 10m"));
    EXPECT_THAT(why("--limit 0.5 --burst 51ms -- ls"), HasSubstr("more than the quota of 50 ms"));
    EXPECT_THAT(why("--limit 99999999999999.0 -- ls"), HasSubstr("more than the kernel takes"));
}

} // namespace
} // namespace ts
