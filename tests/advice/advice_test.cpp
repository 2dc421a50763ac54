#include "advice/advice.hpp"
#include "output/common/advice_wording.hpp"
#include "summaries.hpp"

namespace ts {
namespace {

using testing::Contains;

GroupSummary go_service() {
    GroupSummary group = bursty_group();
    group.info.identity.runtimes = {{"go", "1.22", 7, "api", 64, "", false, 64, {}}};
    return group;
}

TEST(Advice, HoldsItsFiguresAsNumbers) {
    const Advice advice = advise(go_service(), {});
    EXPECT_EQ(advice.verdict, Verdict::bursty);
    EXPECT_DOUBLE_EQ(std::get<cause::Bursty>(advice.cause).share_of_limit, 1.0 / 3);
    ASSERT_EQ(advice.recommendations.size(), 4U);
    EXPECT_EQ(std::get<step::ReduceThreads>(advice.recommendations[0]).threads, 1U);
    // The peak needs 192 ms. A tenth more is 211.2 ms, and the quota is 120 ms.
    EXPECT_EQ(std::get<step::AllowBurst>(advice.recommendations[1]).burst, 92ms);
    EXPECT_EQ(std::get<step::RaiseLimit>(advice.recommendations[2]).millicores, 2200U);
    EXPECT_THAT(advice.will_not_help, Contains(CommonFix::autoscaler));
}

TEST(Advice, NamesTheLanguageRuntimesOwnSettingAndWhatWillNotHelp) {
    const AdviceText text = explain(go_service(), {});
    EXPECT_THAT(text.recommendations.front(),
                HasSubstr("GOMAXPROCS is 64, but the limit allows 1.2 CPUs"));
    EXPECT_THAT(text.recommendations, Contains(HasSubstr("burst of 92 ms")));
    EXPECT_THAT(text.recommendations, Contains(HasSubstr("limit to 2200m")));
    EXPECT_THAT(text.will_not_help.value_or(""),
                HasSubstr("a bigger node, a higher CPU request or an autoscaler"));
}

} // namespace
} // namespace ts
