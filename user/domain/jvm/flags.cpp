#include "domain/jvm/flags.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace ts {
namespace {

using Words = std::vector<std::string>;

// Splits a variable such as JAVA_TOOL_OPTIONS. Quotes can start and end anywhere in a word.
Words split_options(const ProcessContext& process, std::string_view variable) {
    Words words(1);
    char open_quote = 0;
    const std::string_view text = environment_variable(process, variable).value_or("");
    for (const char character : text) {
        const bool is_space = character == ' ' || (character >= '\t' && character <= '\r');
        if (open_quote != 0 ? character == open_quote : character == '"' || character == '\'')
            open_quote = open_quote != 0 ? '\0' : character;
        else if (open_quote != 0 || !is_space)
            words.back() += character;
        else if (!words.back().empty())
            words.emplace_back();
    }
    if (words.back().empty())
        words.pop_back();
    return words;
}

bool takes_next_word(std::string_view option) {
    static const auto options =
        split("-cp -classpath --class-path -p --module-path --upgrade-module-path --add-modules "
              "--limit-modules --add-opens --add-exports --add-reads --patch-module "
              "--enable-native-access --source",
              ' ');
    return std::ranges::count(options, option) > 0;
}

// The arguments after the main class, the jar or the module belong to the application. A file of
// arguments can name the main class, so what follows such a file may not be for the JVM either.
Words launcher_options(const Words& arguments) {
    Words options;
    for (std::size_t i = 1; i < arguments.size(); ++i) {
        const std::string& word = arguments[i];
        if (word.starts_with('-') || word.starts_with('@'))
            options.push_back(word);
        if (word.starts_with("--module=") || !word.starts_with('-'))
            break;
        // The launcher also expands a file that stands in the place of an option's value.
        if (takes_next_word(word) && i + 1 < arguments.size() && !arguments[i + 1].starts_with('@'))
            ++i;
    }
    return options;
}

std::optional<int> parse_count(std::string_view text, int major) {
    if (major == 8 || !(text.starts_with("0x") || text.starts_with("0X")))
        return to_integer<int>(text);
    int count = 0;
    const char* end = text.data() + text.size();
    return std::from_chars(text.data() + 2, end, count, 16).ptr == end ? std::optional(count)
                                                                       : std::nullopt;
}

// `flag` has no -XX: in front. The last value of a flag wins.
void apply_flag(JvmFlags& flags, std::string_view flag, int major) {
    constexpr std::string_view count = "ActiveProcessorCount=";
    if (flag.starts_with(count)) {
        if (const auto number = parse_count(flag.substr(count.size()), major))
            flags.processors = number;
    } else if (flag.starts_with('+') || flag.starts_with('-')) {
        const bool is_on = flag.starts_with('+');
        flag.remove_prefix(1);
        if (flag == "UseContainerSupport")
            flags.container_support = is_on;
        else if (flag == "PreferContainerQuotaForCPUCount")
            flags.prefer_quota = is_on;
        else if (flag == "UseContainerCpuShares")
            flags.use_shares = is_on;
    }
}

JvmFlags parse_visible(const Words& options, int major) {
    JvmFlags flags;
    bool has_unseen_flags = false;
    for (const std::string_view option : options) {
        if (option.starts_with('@') || option.starts_with("-XX:VMOptionsFile=")) {
            has_unseen_flags = true;
            flags.processors.reset();
        } else if (option.starts_with("-XX:Flags=")) {
            // HotSpot reads this file before all other flags, wherever it is named.
            has_unseen_flags = true;
        } else if (option.starts_with("-XX:")) {
            apply_flag(flags, option.substr(4), major);
        }
    }
    // A positive count overrides all the other flags.
    flags.is_complete = !has_unseen_flags || flags.processors > 0;
    return flags;
}

JvmFlags parse_recorded(RecordedFlags recorded, const Words& visible, int major) {
    // An option such as -Dchild.flags="-Xmx1g -XX:-UseContainerSupport" is not two flags.
    for (const std::string& option : visible) {
        if (option.find(' ') == std::string::npos)
            continue;
        if (const std::size_t start = recorded.arguments.find(option); start != std::string::npos)
            recorded.arguments.erase(start, option.size());
    }
    JvmFlags flags;
    for (const std::string_view flag : split(recorded.from_flags_file, ' '))
        apply_flag(flags, flag, major);
    for (const std::string_view option : split(recorded.arguments, ' ')) {
        if (option.starts_with("-XX:"))
            apply_flag(flags, option.substr(4), major);
    }
    return flags;
}

} // namespace

JvmFlags find_jvm_flags(int major, bool has_usual_launcher,
                        const std::optional<RecordedFlags>& recorded,
                        const ProcessContext& process) {
    Words options = split_options(process, "JAVA_TOOL_OPTIONS");
    const auto add = [&](const Words& more) {
        options.insert(options.end(), more.begin(), more.end());
    };
    if (has_usual_launcher && (major == 0 || major >= 9))
        add(split_options(process, "JDK_JAVA_OPTIONS"));
    // Another launcher passes flags that cannot be seen, just as a file of arguments does.
    add(has_usual_launcher ? launcher_options(*process.arguments) : Words{"@"});
    add(split_options(process, "_JAVA_OPTIONS"));

    const JvmFlags flags = parse_visible(options, major);
    if (flags.is_complete || !recorded)
        return flags;
    add(*process.arguments);
    return parse_recorded(*recorded, options, major);
}

} // namespace ts
