#include "advice/trade_off.hpp"
#include "output/common/advice_wording.hpp"
#include "predict/simulated_trace.hpp"
#include "summaries.hpp"

namespace ts {
namespace {

using simulator::Job;
using testing::Contains;

Recommendation recommendation_for(const simulator::Setup& setup, const Goal& goal = Goal()) {
    return SimulatedTrace(setup).assessment(goal).recommendation.value_or(Recommendation());
}

Setting setting_of(const Choice& choice) {
    return choice.result ? choice.result->prediction.setting : Setting();
}

std::vector<Fix> fixes_in(const std::vector<Choice>& choices) {
    std::vector<Fix> fixes(choices.size());
    std::ranges::transform(choices, fixes.begin(), &Choice::fix);
    return fixes;
}

Fix best_at_todays_limit(const Recommendation& recommendation) {
    return std::ranges::find_if(recommendation.alternatives, &Choice::is_best_at_todays_limit)->fix;
}

TEST(Advice, HasNoFiguresOfItsOwnAndPointsToTheReport) {
    const Advice advice = advise(bursty_group(), {});
    EXPECT_EQ(advice.verdict, Verdict::bursty);
    EXPECT_DOUBLE_EQ(std::get<cause::Bursty>(advice.cause).share_of_limit, 1.0 / 3);
    EXPECT_THAT(explain(bursty_group(), {}).recommendation.steps.at(0).sentence,
                HasSubstr("run throttlescope report"));
}

TEST(ARecommendation, IsALimitThatEndsTheStallsAndThenTheOtherChoices) {
    const std::vector<Job> jobs = batches();
    const Recommendation recommendation =
        recommendation_for(app_with_limit({80ms, 100ms, {}}, jobs));
    const Limit limit = setting_of(recommendation.choice).limit;
    EXPECT_EQ(recommendation.choice.fix, Fix::raise_limit);
    EXPECT_TRUE(recommendation.is_checked);
    EXPECT_EQ(run_simulation(app_with_limit(limit, jobs)).groups[0].stats.stalls.total, 0s);
    EXPECT_LE(limit.quota, scaled(120ms, 1.3));
    EXPECT_THAT(fixes_in(recommendation.alternatives),
                ElementsAre(Fix::keep, Fix::allow_burst, Fix::reduce_threads, Fix::shorten_period,
                            Fix::remove_limit));
    // The unused quota of two periods covers a batch.
    EXPECT_EQ(best_at_todays_limit(recommendation), Fix::allow_burst);
}

TEST(ATradeOff, CoversTodaysLimitAndTheRecommendedOneAndAgreesWithAnotherRun) {
    const std::vector<Job> jobs = batches();
    SimulatedTrace trace(app_with_limit({80ms, 100ms, {}}, jobs));
    const TradeOff trade_off =
        trade_off_for(trace.assessment().recommendation.value_or(Recommendation()),
                      trace.predictor())
            .value_or(TradeOff());
    std::vector<std::int64_t> limits;
    for (const TradeOff::Point& point : trade_off.points) {
        limits.push_back(point.millicores);
        const Limit limit{point.millicores * 100us, 100ms, {}};
        const Duration stalled =
            run_simulation(app_with_limit(limit, jobs)).groups[0].stats.stalls.total;
        EXPECT_LE(point.range.stalled.low, stalled) << point.millicores;
        EXPECT_GE(point.range.stalled.high, stalled) << point.millicores;
    }
    EXPECT_THAT(limits,
                testing::IsSupersetOf({std::int64_t{800}, trade_off.recommended.value_or(0)}));
    EXPECT_THAT(limits, Contains(testing::Lt(800)));
}

TEST(ARecommendation, OffersNoBurstOnAKernelThatHasNone) {
    const std::vector<Job> jobs = batches();
    simulator::Setup setup = app_with_limit({80ms, 100ms, {}}, jobs);
    setup.host.kernel = "5.10.0-32-amd64";
    EXPECT_THAT(fixes_in(recommendation_for(setup).alternatives), Not(Contains(Fix::allow_burst)));
}

TEST(ARecommendation, IsNeverAboveTheNodesCpus) {
    const std::vector<Job> jobs(2, {at(1s), 1h});
    simulator::Setup setup = app_with_limit({120ms, 100ms, {}}, jobs);
    setup.host.cpus = 2;
    EXPECT_LE(setting_of(recommendation_for(setup, Goal({Condition("stalls.count==0")})).choice)
                  .limit.quota,
              200ms);
}

TEST(ARecommendation, KeepsALimitThatMeetsTheGoalAndNamesALowerOne) {
    const std::vector<Job> jobs = batches();
    const Recommendation recommendation =
        recommendation_for(app_with_limit({400ms, 100ms, {}}, jobs));
    EXPECT_EQ(recommendation.choice.fix, Fix::keep);
    EXPECT_THAT(fixes_in(recommendation.alternatives), ElementsAre(Fix::lower_limit));
}

TEST(ARecommendation, DoesNotSayThatTheGoalIsMetIfTheReplayFailsItsCheck) {
    const std::vector<Job> jobs = batches();
    SimulatedTrace trace(app_with_limit({80ms, 100ms, {}}, jobs));
    trace.summary.groups[0].stats.stalls.total *= 2;
    const Assessment assessment = trace.assessment();
    const std::string sentence =
        explain(trace.group(), trace.summary, &assessment).recommendation.steps.at(0).sentence;
    EXPECT_THAT(sentence, HasSubstr("only an estimate"));
    EXPECT_THAT(sentence, Not(HasSubstr("meets")));
    EXPECT_FALSE(assessment.recommendation.value_or(Recommendation()).is_checked);
}

// It sends a thread's start time as the probes would, for a program that starts during the trace.
struct NewProgram : EventSink {
    explicit NewProgram(EventSink& next) : sink(next) {}
    void accept(const Event& event) override {
        Event copy = event;
        if (auto* usage = std::get_if<event::Usage>(&copy.what))
            usage->thread = std::make_shared<Thread>(Thread{1, usage->thread->tid, at(2s), "app"});
        sink.accept(copy);
    }
    EventSink& sink;
};

TEST(ARecommendation, JudgesAStartUpApartFromTheLoadAfterIt) {
    // Two threads start the program, and then it serves a 20 ms request every 100 ms.
    std::vector<Job> jobs = simulator::generate_jobs({10, 20ms}, at(7s), at(21s), {});
    jobs.insert(jobs.begin(), 2, {at(2s), 1s});
    DemandExtractor extractor;
    NewProgram program(extractor);
    const Summary summary =
        run_simulation(app_with_limit({50ms, 100ms, {}}, jobs, false, 20s), &program);
    const Predictor predictor(extractor.demand_around(2), summary, summary.groups[0]);
    const Choice choice =
        assess(predictor, summary, Goal(), false).recommendation.value_or(Recommendation()).choice;
    EXPECT_EQ(verdict_of(summary.groups[0], true), Verdict::saturated);
    EXPECT_EQ(choice.fix, Fix::raise_startup_limit);
    EXPECT_NEAR(
        ratio(choice.result.value_or(GoalResult()).prediction.time_to_finish.value_or(0s), 1s), 1,
        0.1);
}

TEST(ARecommendation, DoesNotTakeAMomentOfWorkAfterAStartUpForALoad) {
    const std::vector<Job> jobs{{at(2s), 1s}, {at(2s), 1s}, {at(15s), 120ms}};
    DemandExtractor extractor;
    NewProgram program(extractor);
    const Summary summary =
        run_simulation(app_with_limit({50ms, 100ms, {}}, jobs, false, 20s), &program);
    const Predictor predictor(extractor.demand_around(2), summary, summary.groups[0]);
    const Assessment assessment = assess(predictor, summary, Goal(), false);
    EXPECT_EQ(assessment.recommendation.value_or(Recommendation()).choice.fix,
              Fix::raise_startup_limit);
}

} // namespace
} // namespace ts
