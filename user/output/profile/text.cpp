#include "output/profile/renderers.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/profile/wording.hpp"
#include "output/text/sections.hpp"
#include "output/text/table.hpp"

#include <list>

namespace ts {
namespace {

constexpr std::size_t default_groups = 3;
constexpr std::size_t default_functions = 10;

std::string name_cell(const Function& function) {
    const std::string place = function.frame.function.empty() ? "" : place_of(function);
    return printable(short_label_of(function) + (place.empty() ? "" : " (" + place + ")"));
}

// The name comes last, because it can be very long.
std::string function_table(const Profile& profile, const std::vector<FunctionCounts>& functions,
                           SampleCounts FunctionCounts::*measure, const ProfileView& profiles) {
    const SampleCounts& all = profile.samples();
    const bool compares =
        profiles.during == During::all && std::min(all.stalled, all.calm) >= min_samples_to_compare;
    std::vector<Row> rows{{"samples", "share"}};
    if (compares)
        rows.front().insert(rows.front().end(), {"when stalled", "when calm"});
    rows.front().emplace_back("function");
    for (const FunctionCounts& one : functions) {
        const SampleCounts& counts = one.*measure;
        if (rows.size() > profiles.functions.value_or(default_functions) ||
            counts.in(profiles.during) == 0)
            break;
        const auto share = [&](During during) {
            return format_share(share_of(counts, all, during));
        };
        Row& row = rows.emplace_back(
            Row{std::to_string(counts.in(profiles.during)), share(profiles.during)});
        if (compares)
            row.insert(row.end(), {share(During::stalled), share(During::calm)});
        row.push_back(name_cell(*one.function));
    }
    return table_text(rows, compares ? "rrrrl" : "rrl", "  ");
}

std::string tables_text(const Profile& profile, const ProfileView& profiles, bool differs) {
    std::vector<FunctionCounts> functions = busiest_functions(profile, profiles.during);
    std::string text = "\n  The function that was running:\n" +
                       function_table(profile, functions, &FunctionCounts::running, profiles);
    // The language's own functions, such as the one that starts each thread, would fill this table.
    std::erase_if(functions, [](const FunctionCounts& one) {
        const Function& function = *one.function;
        return function.frame.function.empty() || function.frame.kind == FrameKind::kernel ||
               function.is_standard_library;
    });
    // The runtime's own work is listed as if it were a function.
    std::list<Function> labels;
    for (const RuntimeWork work : {RuntimeWork::garbage_collection, RuntimeWork::jit_compilation})
        functions.push_back(
            {&labels.emplace_back(Function{{label_of(work)}}), {}, count_work(profile, work)});
    if (std::ranges::all_of(functions, [](const FunctionCounts& one) {
            return one.with_calls.in() == one.running.in();
        }))
        return text;
    std::ranges::stable_sort(functions, std::greater(), [&](const FunctionCounts& one) {
        return std::pair(one.with_calls.in(differs ? During::stalled : profiles.during),
                         one.with_calls.in(profiles.during));
    });
    return text +
           format("\n  The program's functions, each with all that it calls{}:\n",
                  differs ? ", by their share when stalled" : "") +
           function_table(profile, functions, &FunctionCounts::with_calls, profiles);
}

std::string headline(const GroupSummary& group, During during) {
    const SampleCounts& samples = group.profile->samples();
    const std::string name = printable(group.info.identity.name);
    const std::string count = format_count(samples.in(during), "sample");
    if (during == During::all)
        return format("{} has {}: {} in stalled periods, and {} in calm ones.", name, count,
                      samples.stalled, samples.calm);
    return format("{} has {} in {} periods.", name, count,
                  during == During::stalled ? "stalled" : "calm");
}

std::string group_text(const GroupSummary& group, const ProfileView& profiles,
                       const ViewOptions& view) {
    const Profile& profile = *group.profile;
    const During during = profiles.during;
    std::string text = paint(wrap(headline(group, during), view.width, ""), colour::bold, view);
    if (profile.samples().in(during) == 0)
        return text + "\n";
    std::vector<std::string> sentences;
    if (during == During::all)
        sentences = difference_sentences(profile);
    const bool differs = !sentences.empty();
    if (during == During::all && !differs)
        sentences = {no_difference_sentence(group)};
    for (const std::string& sentence : sentences)
        text += wrap(sentence, view.width, "  ");
    text += tables_text(profile, profiles, differs) + "\n";
    text += wrap(completeness_sentence(profile, during), view.width, "  ");
    for (const std::string& note : profile_notes(group, profiles.summary, during))
        text += wrap(note, view.width, "  - ");
    return text + "\n";
}

} // namespace

std::string profile_text(const ProfileView& profiles, const ViewOptions& view) {
    const Summary& summary = profiles.summary;
    const std::size_t shown = std::min(view.top.value_or(default_groups), profiles.groups.size());
    std::string text;
    if (profiles.groups.empty())
        text = summary.groups.empty() && summary.command
                   ? "The command ran in no group that has a limit. To give it one, add --limit.\n"
                   : "No selected group has a sample.\n";
    for (std::size_t i = 0; i < shown; ++i)
        text += group_text(*profiles.groups[i], profiles, view);
    if (shown < profiles.groups.size())
        text += format("This leaves out {} that stalled less. To see more, use --top.\n",
                       format_count(profiles.groups.size() - shown, "group"));
    text += wrap(format("Traced on host {} for {}, from {}. A sample is {} of CPU time.",
                        quote(summary.host.name), format_duration(summary.duration),
                        format_date_and_time(summary.wall_start),
                        format_duration(summary.host.sample_interval)),
                 view.width, "");
    return with_footnotes(text, summary, view);
}

} // namespace ts
