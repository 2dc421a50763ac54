#include "app/gate_check.hpp"
#include "summaries.hpp"

namespace ts {
namespace {

TEST(ACondition, TakesUnitsSharesAndEveryComparison) {
    const auto fails = [](const char* text) {
        return !gate_failures(one_stall(), {Condition(text)}).empty();
    };
    for (const char* text : {"stalls.p99>20ms", " stalls.max >= 0.075s", "stalls.total_ns=75000000",
                             "stalled_share>7%", "stalled_share > 0.07", "periods<1", "quota<51ms",
                             "duration<2s", "name==idle", "throttles.count!=0"})
        EXPECT_TRUE(fails(text)) << text;
    for (const char* text : {"stalls.p99>75ms", "stalled_share>8%", "periods>4", "quota_us<50000",
                             "lost.events>0", "name=other"})
        EXPECT_FALSE(fails(text)) << text;
    EXPECT_THAT(gate_failures(one_stall(), {Condition("stalls.p99>20ms")}),
                ElementsAre("stalls.p99>20ms: stalls.p99 is 75 ms in shop/app"));
}

TEST(AGate, FailsWhenTheAnswerIsUnknown) {
    const std::vector<Condition> lenient{Condition("stalls.max>1h")};
    Summary truncated = one_stall();
    truncated.truncated = true;
    EXPECT_THAT(gate_failures(truncated, lenient), ElementsAre(HasSubstr("incomplete")));
    EXPECT_THAT(gate_failures({}, lenient), ElementsAre(HasSubstr("no group")));
    EXPECT_THAT(gate_failures(one_stall(), {Condition("runnable.p50>9")}),
                ElementsAre(HasSubstr("unknown in idle")));
}

TEST(ACondition, ThatIsAmbiguousOrMisspeltIsRefused) {
    const auto why = [](const char* text) { return error_text([&] { (void)Condition(text); }); };
    EXPECT_THAT(why("stalls.p99"), HasSubstr("in quotes"));
    EXPECT_THAT(why("stalls.p99>20"), HasSubstr("has no unit"));
    EXPECT_THAT(why("stall.p99>20ms"), HasSubstr("stalls.p99,"));
    EXPECT_THAT(why("stalled_share>5"), HasSubstr("Write 5% or 0.05"));
    EXPECT_THAT(why("periods=>5"), HasSubstr("'=>' is not one of"));
    EXPECT_THAT(why("periods>5ms"), HasSubstr("not a number"));
}

TEST(ACondition, TakesAVerdictByItsNameOrByItsLabel) {
    for (const char* text : {"verdict==brushing", "verdict == barely throttled"}) {
        EXPECT_EQ(Condition(text).holds(std::string_view("brushing")), true) << text;
        EXPECT_EQ(Condition(text).holds(std::string_view("bursty")), false) << text;
        EXPECT_EQ(Condition(text).holds(std::string_view("unknown")), std::nullopt) << text;
    }
}

TEST(ACondition, RefusesAFieldThatTheResultCannotHave) {
    for (const char* text : {"delay.p99>1ms", "removed==1", "frozen_time_share>1%"})
        EXPECT_THAT(error_text([&] { (void)Condition(text); }), HasSubstr("there is no field"))
            << text;
    EXPECT_EQ(Condition("delay.p99>1ms", true).unit(), Unit::nanoseconds);
}

} // namespace
} // namespace ts
