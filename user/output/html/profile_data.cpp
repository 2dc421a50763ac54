#include "output/html/profile_data.hpp"

#include "base/text.hpp"
#include "output/html/packing.hpp"
#include "output/profile/wording.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;
using json::Json;

constexpr std::size_t max_boxes_in_page = 100'000;
constexpr std::size_t max_boxes_in_group = 30'000;

// Returns the box of each node. A node that has none of its own gets the box of its caller.
std::vector<std::uint32_t> choose_boxes(const Profile& profile, std::size_t max_boxes) {
    const std::vector<CallNode>& nodes = profile.nodes();
    const std::vector<SampleCounts> sizes = count_with_calls(profile);
    std::uint64_t too_small = 0;
    if (nodes.size() > max_boxes) {
        std::vector<SampleCounts> sorted = sizes;
        const auto last = sorted.begin() + static_cast<std::ptrdiff_t>(max_boxes);
        std::nth_element(sorted.begin(), last, sorted.end(),
                         [](const auto& one, const auto& other) { return one.in() > other.in(); });
        too_small = last->in();
    }
    std::vector<std::uint32_t> boxes(nodes.size());
    std::uint32_t count = 1;
    for (std::size_t i = 1; i < nodes.size(); ++i)
        boxes[i] = sizes[i].in() > too_small ? count++ : boxes[nodes[i].parent];
    return boxes;
}

std::int64_t whole(std::uint64_t number) {
    return static_cast<std::int64_t>(number);
}

} // namespace

std::size_t boxes_per_group(const std::vector<const GroupSummary*>& groups) {
    std::vector<std::size_t> sizes;
    sizes.reserve(groups.size());
    for (const GroupSummary* group : groups)
        sizes.push_back(group->profile ? group->profile->nodes().size() : 0);
    std::ranges::sort(sizes);
    // The small profiles leave the rest of their share to the large ones.
    std::size_t room = max_boxes_in_page;
    for (std::size_t i = 0; i < sizes.size(); room -= sizes[i++]) {
        if (const std::size_t share = room / (sizes.size() - i); sizes[i] > share)
            return std::min(share, max_boxes_in_group);
    }
    return max_boxes_in_group;
}

Json flame_graph_json(const GroupSummary& group, const Summary& summary, std::size_t max_boxes) {
    const Profile& profile = *group.profile;
    const std::vector<std::uint32_t> boxes = choose_boxes(profile, max_boxes);
    Columns columns;
    Json names = Json::array();
    std::unordered_map<std::uint32_t, std::size_t> name_of_function;
    std::vector<SampleCounts> running(1);
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        const CallNode& node = profile.nodes()[i];
        if (boxes[i] == running.size()) {
            const Function& function = profile.functions()[node.function];
            const auto [found, is_new] = name_of_function.try_emplace(node.function, names.size());
            if (is_new)
                names.push_back(Json::array(
                    {printable(label_of(function)),
                     function.is_thread ? "thread" : printable(place_of(function)),
                     printable(short_label_of(function)),
                     function.work == RuntimeWork::none ? "" : label_of(function.work)}));
            columns["boxes.caller"].add(boxes[i] - boxes[node.parent]);
            columns["boxes.name"].add(whole(found->second));
            running.emplace_back();
        }
        running[boxes[i]] += node.running;
    }
    for (const SampleCounts& counts : running) {
        columns["running.stalled"].add(whole(counts.stalled));
        columns["running.calm"].add(whole(counts.calm));
    }
    for (const TimedSample& sample : profile.timed_samples()) {
        columns["samples.start"].add_difference((sample.time - summary.start) / 1us);
        columns["samples.box"].add(boxes[sample.node]);
        columns["samples.stalled"].add(sample.in_stalled_period ? 1 : 0);
    }

    std::vector<std::string> findings = difference_sentences(profile);
    if (findings.empty())
        findings = {no_difference_sentence(group)};
    std::vector<std::string> notes = profile_notes(group, summary);
    notes.insert(notes.begin(), completeness_sentence(profile));
    if (running.size() < boxes.size())
        notes.emplace_back("To keep this page small, the rarest calls count for their callers. The "
                           "command profile has them all.");
    const auto per_period = [&](During during) {
        return static_cast<double>(profile.samples().in(during)) /
               std::max(profile.effective_periods(during), 1.0);
    };
    return {{"findings", findings},
            {"notes", notes},
            {"samplesPerPeriod",
             {{"stalled", per_period(During::stalled)}, {"calm", per_period(During::calm)}}},
            {"thinning", profile.thinning()},
            {"names", pack_json(names.dump())},
            {"columns", columns.packed()}};
}

} // namespace ts
