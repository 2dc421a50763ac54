// The folded format, which flamegraph.pl and speedscope read. Each line has the frames of one stack
// from the outermost on, with semicolons between them, and then a space and a count.
#include "base/format.hpp"
#include "base/text.hpp"
#include "output/format.hpp"
#include "output/profile/wording.hpp"

namespace ts {
namespace {

std::string folded_name(std::string_view name) {
    std::string text = printable(name);
    std::ranges::replace(text, ';', ':');
    return text;
}

void write_lines(Output& output, const std::string& prefix, const Profile& profile, During during) {
    std::vector<std::string> names;
    for (const Function& function : profile.functions()) {
        // The tools know this mark for the kernel's functions.
        const bool is_marked =
            function.frame.kind == FrameKind::kernel && !function.frame.function.empty();
        names.push_back(folded_name(label_of(function)) + (is_marked ? "_[k]" : ""));
    }
    for (const CallNode& leaf : profile.nodes()) {
        if (leaf.running.in(during) == 0)
            continue;
        std::vector<std::string> path;
        for (const CallNode* node = &leaf; node->depth > 0; node = &profile.nodes()[node->parent])
            path.push_back(names[node->function]);
        std::ranges::reverse(path);
        output.write(format("{}{} {}\n", prefix, join(path, ";"), leaf.running.in(during)));
    }
}

void write_folded(Output& output, const ProfileView& profiles, const ViewOptions& /*view*/) {
    for (const GroupSummary* group : profiles.groups)
        write_lines(output, folded_name(group->info.identity.name) + ";", *group->profile,
                    profiles.during);
}

} // namespace

Format folded_format() {
    return {.name = "folded",
            .file_ending = ".folded",
            .adds_groups_up = true,
            .profile = write_folded};
}

} // namespace ts
