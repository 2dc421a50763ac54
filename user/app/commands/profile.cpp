#include "app/commands/profile.hpp"

#include "analysis/summary/aggregator.hpp"
#include "app/event_source.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "capture/stacks/sample_interval.hpp"
#include "domain/cgroup_path.hpp"
#include "output/common/labels.hpp"
#include "output/format.hpp"
#include "output/profile/wording.hpp"

namespace ts {
namespace {

// It refuses a trace with no samples at its first event, and not after reading all of it.
class ProfileAggregator : public Aggregator {
public:
    void on_start(Time start, const Host& host) override {
        if (host.sample_interval == Duration())
            throw Error(ExitStatus::failed, "this trace has no samples of stacks",
                        "Record one with: throttlescope record --stacks -o FILE");
        Aggregator::on_start(start, host);
    }
};

// A group has the samples of all groups below it. Of two such groups, the more stalled one is kept.
std::vector<const GroupSummary*> without_overlaps(const std::vector<const GroupSummary*>& groups) {
    std::vector<const GroupSummary*> kept;
    for (const GroupSummary* group : groups) {
        const Identity& identity = group->info.identity;
        const auto other = std::ranges::find_if(kept, [&](const GroupSummary* one) {
            const std::string& path = one->info.identity.path;
            return path != identity.path &&
                   (is_within(path, identity.path) || is_within(identity.path, path));
        });
        if (other == kept.end())
            kept.push_back(group);
        else if (is_within((*other)->info.identity.path, identity.path))
            inform(format("Leaving out {}, because it would count the samples of {} again.",
                          quote(identity.name), quote((*other)->info.identity.name)));
    }
    return kept;
}

// The text format has all of this in its output.
void report_problems(const ProfileView& profiles) {
    const Summary& total = profiles.summary;
    if (std::ranges::none_of(profiles.groups, [&](const GroupSummary* group) {
            return group->profile->samples().in(profiles.during) > 0;
        }))
        warn(profiles.groups.empty() ? "no selected group has a sample"
                                     : "no sample is in a period of that kind");
    else if (profiles.groups.size() == 1)
        std::ranges::for_each(profile_notes(*profiles.groups.front(), total, profiles.during),
                              inform);
    if (total.lost_samples > 0)
        warn(lost_samples_sentence(total.lost_samples));
    if (!total.complete())
        warn("incomplete: " + format_missing_data(total));
    if (total.command && total.command->failed())
        warn(format_command(*total.command));
}

} // namespace

ExitStatus run_profile(ProfileOptions options) {
    SourceOptions& source = options.source;
    const Format& chosen = *options.output.format;
    if (source.files.empty() && source.probes.stack_rate == 0)
        source.probes.stack_rate = default_stack_rate;
    check_source(source, options.output);
    refuse_if(options.functions && chosen.adds_groups_up,
              format("--functions cannot be used with the {} format, which has whole stacks",
                     chosen.name));
    for (const std::string_view kind : {"html", "svg"})
        refuse_if(lower_case(options.output.path).ends_with(format(".{}", kind)),
                  format("a profile cannot be written as {}", kind),
                  "For a flame graph, use report -o FILE.html.");
    Output output(options.output.path);
    refuse_if(!chosen.is_for_terminals && output.is_terminal(),
              format("the {} format is not written to a terminal", chosen.name),
              format("Add -o profile{}.", chosen.file_ending));

    ProfileAggregator aggregator;
    const ExitStatus status = analyse(source, aggregator, output).status;
    const Summary total = aggregator.take_total();
    ProfileView profiles{total, {}, options.during, options.functions};
    for (const GroupSummary& group : total.groups) {
        if (group.profile)
            profiles.groups.push_back(&group);
    }
    if (chosen.adds_groups_up) {
        profiles.groups = without_overlaps(profiles.groups);
        profiles.groups.resize(
            std::min(profiles.groups.size(), options.view.top.value_or(SIZE_MAX)));
    }
    chosen.profile(output, profiles, output.adapt(options.view));
    output.flush();
    if (&chosen != &all_formats().front())
        report_problems(profiles);
    return status;
}

} // namespace ts
