#include "analysis/summary/comparison.hpp"
#include "output/text/comparison.hpp"
#include "support.hpp"

namespace ts {
namespace {

GroupSummary group(const std::string& path, const std::string& name, Duration stalled,
                   const std::string& workload = "") {
    GroupSummary summary{
        {1, {path, name, {{"workload", workload}}}, {50ms, 100ms, 0ms}}, 10s, false, {}};
    summary.stats.stalls.total = stalled;
    return summary;
}

Summary summary_of(std::vector<GroupSummary> groups) {
    Summary summary;
    summary.groups = std::move(groups);
    return summary;
}

TEST(Groups, ArePairedByWorkloadThenNameThenPathAndReplicasAreAveraged) {
    const Summary before =
        summary_of({group("/a", "web-1", 4s, "web"), group("/b", "web-2", 2s, "web"),
                    group("/c", "db", 2s), group("/d", "was", 1s), group("/e", "gone", 9s)});
    const Summary after =
        summary_of({group("/f", "web-3", 1s, "web"), group("/g", "db", 0s), group("/d", "is", 0s)});
    const std::vector<GroupPair> pairs = pair_groups(before, after);
    std::vector<std::pair<std::string, GroupPair::By>> matches;
    matches.reserve(pairs.size());
    for (const GroupPair& pair : pairs)
        matches.emplace_back(pair.name, pair.by);
    EXPECT_THAT(matches, ElementsAre(std::pair("web", GroupPair::By::workload),
                                     std::pair("db", GroupPair::By::name),
                                     std::pair("/d", GroupPair::By::path),
                                     std::pair("gone", GroupPair::By::nothing)));
    EXPECT_THAT(comparison_text(before, after, {.top = 1}),
                testing::ContainsRegex("time stalled +30% +10% +-67%"));
}

TEST(TheOnlyGroupsOfTwoTraces, ArePairedWhateverTheirNames) {
    const Summary before = summary_of({group("/run-1", "run-1", 1s)});
    EXPECT_EQ(pair_groups(before, summary_of({group("/run-2", "run-2", 0s)})).size(), 1U);
    EXPECT_EQ(pair_groups(before, summary_of({group("/x", "x", 0s), group("/y", "y", 0s)})).size(),
              3U);
}

} // namespace
} // namespace ts
