#include "base/log.hpp"
#include "base/output_file.hpp"
#include "base/signals.hpp"
#include "cli/commands/all_commands.hpp"

#include <algorithm>

int main(int count, char** arguments) {
    using namespace ts;
    reserve_standard_descriptors();
    catch_write_signals();
    ExitStatus status = ExitStatus::failed;
    try {
        const std::vector<std::string> words(arguments + std::min(count, 1), arguments + count);
        const bool is_for_plugin =
            words.size() > 1 && words[0] == "plugin" &&
            std::ranges::count(plugin_commands(), words[1], &Command::name) > 0;
        status = is_for_plugin
                     ? run_command_line({words.begin() + 1, words.end()}, plugin_commands())
                     : run_command_line(words, all_commands());
    } catch (const OutputClosed&) {
        status = ExitStatus::done;
    } catch (const Error& error) {
        warn(error.what());
        if (!error.hint().empty())
            inform(error.hint());
        status = error.status();
    } catch (const std::exception& error) {
        warn(error.what());
    }
    return static_cast<int>(status);
}
