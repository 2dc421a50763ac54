#include "output/profile/wording.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/functions/type_arguments.hpp"

namespace ts {
namespace {

constexpr std::size_t max_name_in_sentence = 100;
constexpr std::size_t max_name_with_type_arguments = 60;
constexpr std::size_t max_gap_sentences = 4;

std::string short_name(const Function& function) {
    const std::string label = short_label_of(function);
    std::size_t length = 0;
    for (const Character& character : characters_of(label)) {
        if (length + character.length > max_name_in_sentence)
            return printable(label.substr(0, length)) + "…";
        length += character.length;
    }
    return printable(label);
}

// A group can run several programs, and each has a function called main.
std::string unique_name(const Function& function, const Profile& profile) {
    const bool is_ambiguous = std::ranges::any_of(profile.functions(), [&](const Function& other) {
        return !other.is_thread && other.frame.function == function.frame.function &&
               other.frame.file != function.frame.file;
    });
    return is_ambiguous && !function.frame.function.empty() && !function.frame.file.empty()
               ? format("{} of {}", short_name(function), quote(function.frame.file))
               : short_name(function);
}

std::string subject_of(const Difference& difference, const Profile& profile) {
    if (difference.function == nullptr)
        return label_of(difference.work);
    const Function& function = *difference.function;
    if (function.is_thread)
        return format("in the threads named {}", quote(function.frame.function));
    return format("in {}{} and what it calls",
                  function.frame.kind == FrameKind::kernel ? "the kernel's " : "",
                  unique_name(function, profile));
}

std::string frame_pointer_text(const Gap& gap) {
    if (gap.file.empty() && gap.language == Language::java)
        return "Java does not keep frame pointers. Start it with -XX:+PreserveFramePointer.";
    if (gap.file.empty())
        return "code that was compiled at run time has no frame pointers.";
    if (gap.file == "[vdso]")
        return "the code that reads the clock has no frame pointers.";
    const std::string file = quote(gap.file);
    if (gap.language == Language::go)
        return format("C or assembly code in {} has no frame pointers. For C code, build with "
                      "CGO_CFLAGS='-O2 -fno-omit-frame-pointer'.",
                      file);
    if (gap.language == Language::python && gap.file.find("python") != std::string::npos)
        return format("{} has no frame pointers. Use a Python that was built with "
                      "-fno-omit-frame-pointer.",
                      file);
    if (starts_threads(gap.file))
        return format(
            "{} has no frame pointers. It has them in Ubuntu from 24.04 on, and in Fedora.", file);
    return format("{} has no frame pointers. Build it with -fno-omit-frame-pointer, or for Rust "
                  "with -C force-frame-pointers=yes.",
                  file);
}

const char* perf_map_remedy(Language language) {
    switch (language) {
    case Language::java:
        return "Start Java 17 or later with -XX:+PreserveFramePointer, and run jcmd PID "
               "Compiler.perfmap in its container just before you trace.";
    case Language::node:
        return "Start Node.js with --perf-basic-prof --interpreted-frames-native-stack.";
    case Language::python:
        return "Start Python with -X perf.";
    case Language::dotnet:
        return "Set DOTNET_PerfMapEnabled=1.";
    case Language::native:
    case Language::go:
        break;
    }
    return "Make the program write /tmp/perf-PID.map.";
}

std::string gap_sentence(const Gap& gap, double share) {
    const std::string stacks = format_share(share) + " of the stacks";
    const std::string truncated = stacks + " are truncated, because ";
    const std::string unnamed = format("In {}, the running function has no name, because ", stacks);
    switch (gap.kind) {
    case GapKind::no_frame_pointer:
        return truncated + frame_pointer_text(gap);
    case GapKind::too_deep:
        return truncated + format("the kernel follows only {} calls.", Stack::max_depth);
    case GapKind::no_symbol:
        return unnamed + format("{} has no symbol for it. Use a build that is not stripped, or "
                                "install its debug symbols{} where the program runs.",
                                quote(gap.file),
                                gap.file == "libc.so.6" ? " (libc6-dbg in Debian)" : "");
    case GapKind::not_in_perf_map:
        return unnamed + "no perf map lists it. " + perf_map_remedy(gap.language);
    case GapKind::kernel_hidden:
        return unnamed + "the kernel hid its symbols, or loaded a module during the trace. To see "
                         "them, the tracer needs CAP_SYSLOG, and kernel.kptr_restrict below 2.";
    case GapKind::gone:
        return unnamed + "its process or its file was gone before it could be read.";
    case GapKind::forbidden:
        return unnamed + "the tracer was not allowed to read its process. The tracer needs "
                         "CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH, and in a pod also hostPID.";
    case GapKind::too_slow:
        return unnamed +
               "reading the files took too long, or they were too many. Select fewer groups.";
    case GapKind::interpreter_only:
        break;
    }
    return stacks +
           " show only Python's interpreter. To see Python functions, start Python 3.12 or "
           "later with -X perf. It must have been built with -fno-omit-frame-pointer.";
}

double share_with(const Profile& profile, bool (Gap::*test)() const, During during) {
    SampleCounts samples;
    for (const auto& [gap, counts] : profile.gaps())
        samples += (gap.*test)() ? counts : SampleCounts();
    return share_of(samples, profile.samples(), during);
}

bool has_enough_for_report(const GroupSummary& group) {
    return group.profile && group.profile->samples().in() >= min_samples_in_report;
}

} // namespace

std::string label_of(const Function& function) {
    const Frame& frame = function.frame;
    if (!frame.function.empty())
        return frame.function;
    if (!frame.file.empty())
        return "[" + frame.file + "]";
    return frame.kind == FrameKind::kernel ? "[kernel]"
           : frame.kind == FrameKind::jit  ? "[jit]"
                                           : "[unknown]";
}

std::string short_label_of(const Function& function) {
    const std::string label = label_of(function);
    return label.size() > max_name_with_type_arguments ? without_type_arguments(label) : label;
}

std::string label_of(RuntimeWork work) {
    return work == RuntimeWork::garbage_collection ? "garbage collection" : "JIT compilation";
}

std::string place_of(const Function& function) {
    return function.frame.kind == FrameKind::kernel ? "kernel" : function.frame.file;
}

std::string format_share(double share) {
    if (share > 0 && share < 0.005)
        return "<1%";
    return format("{:.0f}%", share < 1 ? std::min(100 * share, 99.0) : 100);
}

std::vector<std::string> difference_sentences(const Profile& profile) {
    std::vector<std::string> sentences;
    for (const Difference& difference : find_differences(profile)) {
        const auto share = [&](During during) {
            return format_share(share_of(difference.samples, profile.samples(), during));
        };
        sentences.push_back(
            format("In stalled periods, {} of the CPU time was {}, against {} otherwise.",
                   share(During::stalled), subject_of(difference, profile), share(During::calm)));
    }
    return sentences;
}

std::optional<std::string> less_work_sentence(const Profile& profile) {
    const std::vector<Difference> differences = find_differences(profile);
    if (differences.empty())
        return std::nullopt;
    return format("Or change the program, so that it spends less CPU time {}{}.",
                  differences.front().function == nullptr ? "on " : "",
                  subject_of(differences.front(), profile));
}

std::string no_difference_sentence(const GroupSummary& group) {
    const SampleCounts& samples = group.profile->samples();
    if (group.stats.stalls.lengths.count() == 0)
        return "The group did not stall in this time, so there are no stalled periods to compare.";
    if (can_compare(*group.profile))
        return "No code took clearly more of the CPU time in stalled periods than otherwise.";
    if (samples.calm * 20 < samples.stalled)
        return "Nearly all the CPU time was in stalled periods, so there are too few calm ones to "
               "compare them with.";
    return "There are too few samples to compare the stalled periods with the calm ones. That "
           "needs a longer time.";
}

double truncated_share(const Profile& profile, During during) {
    return share_with(profile, &Gap::is_truncation, during);
}

double unnamed_share(const Profile& profile, During during) {
    return share_with(profile, &Gap::is_missing_name, during);
}

std::string completeness_sentence(const Profile& profile, During during) {
    const double truncated = truncated_share(profile, during);
    const double unnamed = unnamed_share(profile, during);
    return (truncated > 0 ? format_share(truncated) + " of the stacks are truncated"
                          : "No stack is truncated") +
           (unnamed > 0 ? format(", and in {} of the samples the running function has no name.",
                                 format_share(unnamed))
                        : ", and the running function always has a name.");
}

std::vector<std::string> gap_sentences(const Profile& profile, double min_share, During during) {
    std::multimap<double, const Gap*, std::greater<>> by_share;
    for (const auto& [gap, counts] : profile.gaps())
        by_share.emplace(share_of(counts, profile.samples(), during), &gap);
    std::vector<std::string> sentences;
    for (const auto& [share, gap] : by_share) {
        if (share >= min_share && sentences.size() < max_gap_sentences)
            sentences.push_back(gap_sentence(*gap, share));
    }
    return sentences;
}

std::vector<std::string> profile_notes(const GroupSummary& group, const Summary& summary,
                                       During during) {
    constexpr double min_share = 0.03;
    constexpr double min_coverage = 0.75;
    const Profile& profile = *group.profile;
    std::vector<std::string> notes = gap_sentences(profile, min_share, during);
    // The kernel can leave samples out without saying so, as when a CPU has just come online.
    const double expected = ratio(group.stats.usage, summary.host.sample_interval);
    const double coverage = static_cast<double>(profile.samples().in()) / std::max(expected, 1.0);
    if (expected >= min_samples_in_report && coverage < min_coverage)
        notes.push_back(
            format("The samples cover only {} of the group's CPU time.", format_share(coverage)));
    if (std::ranges::any_of(group.stats.attribution.members.entries(), [&](const auto& child) {
            const double share = ratio(child.second.times.cpu, group.stats.usage);
            return share > 0.05 && share < 0.9;
        }))
        notes.emplace_back(
            "These are the samples of all the cgroups that share this group's quota.");
    const SampleCounts other = count_by_function(profile).front().running;
    if (other.in(during) > 0)
        notes.push_back(format("{} of the stacks end in [other], because the trace has too many "
                               "different stacks. Select fewer groups, or a shorter time.",
                               format_share(share_of(other, profile.samples(), during))));
    return notes;
}

std::vector<std::string> busiest_function_parts(const GroupSummary& group) {
    constexpr std::size_t max_listed = 3;
    if (!has_enough_for_report(group))
        return {};
    std::vector<std::string> parts;
    for (const FunctionCounts& one : busiest_functions(*group.profile)) {
        if (parts.size() == max_listed || one.running.in() == 0)
            break;
        parts.push_back(
            format("{} ({})", unique_name(*one.function, *group.profile),
                   format_share(share_of(one.running, group.profile->samples(), During::all))));
    }
    return parts;
}

std::vector<std::string> stack_parts(const GroupSummary& group) {
    constexpr double min_share = 0.2;
    if (!has_enough_for_report(group))
        return {};
    const Profile& profile = *group.profile;
    std::vector<std::string> parts{format_count(profile.samples().in(), "sample"),
                                   format_share(truncated_share(profile)) + " truncated",
                                   format_share(unnamed_share(profile)) + " unnamed"};
    for (std::string& sentence : gap_sentences(profile, min_share))
        parts.push_back(std::move(sentence));
    return parts;
}

} // namespace ts
