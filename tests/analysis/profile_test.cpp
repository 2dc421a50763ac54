#include "output/profile/wording.hpp"
#include "stacks.hpp"

#include <random>

namespace ts {
namespace {

using Samples = std::vector<event::Sample>;

std::vector<std::string> differences(int periods, const Samples& stalled, const Samples& calm) {
    SampledRun run;
    run.add_periods(periods, true, stalled);
    run.add_periods(100, false, calm);
    return difference_sentences(*run.finish().groups.at(0).profile);
}

TEST(Profile, CountsASampleAsStalledIfItsPeriodStallsLater) {
    SampledRun run;
    run.add_periods(2, false, {sample_of("main;idle")});
    run.add_periods(3, true, {sample_of("main;busy"), sample_of("main;busy")});
    run.add_periods(1, false, {sample_of("main;idle")});
    const Summary total = run.finish();
    const auto functions = busiest_functions(*total.groups[0].profile);
    ASSERT_EQ(functions.size(), 3U);
    EXPECT_EQ(functions[0].function->frame.function, "busy");
    EXPECT_THAT(functions[0].running, testing::FieldsAre(6, 0));
    EXPECT_THAT(functions[1].running, testing::FieldsAre(0, 3));
    EXPECT_THAT(functions[2].with_calls, testing::FieldsAre(6, 3));
}

TEST(Profile, CountsARecursiveFunctionOnceInEachSample) {
    SampledRun run;
    run.add_periods(1, false, {sample_of("main;walk;visit;walk;walk")});
    const Summary total = run.finish();
    EXPECT_EQ(busiest_functions(*total.groups[0].profile)[0].with_calls.in(), 1U);
}

TEST(Differences, NameGarbageCollectionAndNotTheHandlerThatAssistsIt) {
    const auto go = [](const char* calls) { return sample_of(calls, Language::go); };
    const auto handler = go("runtime.goexit;main.handle");
    EXPECT_THAT(
        differences(
            30,
            {handler, go("runtime.goexit;main.handle;runtime.gcAssistAlloc;runtime.findObject"),
             go("runtime.goexit;runtime.gcBgMarkWorker"), go("runtime.goexit;runtime.bgsweep")},
            {handler}),
        ElementsAre("In stalled periods, 75% of the CPU time was garbage collection, "
                    "against 0% otherwise."));
}

TEST(Differences, KnowTheThreadsOfJavasCompiler) {
    const auto handler = sample_of("void shop.Cart.add()@jit", Language::java);
    EXPECT_THAT(
        differences(30, {handler, sample_of("?", Language::java, "C2 CompilerThre")}, {handler}),
        ElementsAre(HasSubstr("50% of the CPU time was JIT compilation")));
}

TEST(Differences, NameTheProgramsOwnInnermostFunctionAndNotTheLibraryThatItCalls) {
    const auto java = [](const std::string& calls) {
        return sample_of("void java.lang.Thread.run()@jit;" + calls, Language::java);
    };
    const auto handler = java("void shop.Cart.add()@jit");
    const auto job = java("void java.util.TimerThread.run()@jit;void shop.Jobs.run()@jit;"
                          "void shop.Index.rebuild()@jit;void java.util.Arrays.sort(int[])@jit");
    EXPECT_THAT(differences(30, {handler, job}, {handler}),
                ElementsAre(HasSubstr("50% of the CPU time was in void shop.Index.rebuild() and")));
}

TEST(Differences, ListTwoCausesApart) {
    const auto handler = sample_of("main;handle");
    const auto compact = sample_of("start_thread;compact;copy");
    EXPECT_THAT(differences(60,
                            {handler, compact, sample_of("start_thread;compact;merge"),
                             sample_of("main;reload")},
                            {handler}),
                ElementsAre(HasSubstr("50% of the CPU time was in compact "),
                            HasSubstr("25% of the CPU time was in reload ")));
}

TEST(Differences, FallBackToTheThreadsNameIfNoFunctionHasOne) {
    const auto handler = sample_of("?", Language::native, "worker-1");
    EXPECT_THAT(
        differences(30, {handler, sample_of("?", Language::native, "backup-12")}, {handler}),
        ElementsAre(HasSubstr("in the threads named 'backup-N'")));
}

TEST(Differences, AreNotDrawnFromOnePeriodHoweverManySamplesItHas) {
    const Samples calm{sample_of("main;handle")};
    EXPECT_THAT(differences(1, Samples(5000, sample_of("main;rare")), calm), IsEmpty());
    EXPECT_THAT(differences(10, Samples(2, sample_of("main;rare")), calm), IsEmpty());
    EXPECT_THAT(differences(10, Samples(3, sample_of("main;rare")), calm), Not(IsEmpty()));
}

// Each period runs one of five functions all the time, whether it stalls or not. That is the worst
// case, because its samples then say no more than one of them does.
TEST(Differences, AreRarelyFoundWhereThereAreNone) {
    std::mt19937 random(1);
    int wrong = 0;
    for (int trial = 0; trial < 200; ++trial) {
        SampledRun run;
        for (int period = 0; period < 100; ++period) {
            const bool stalls = period % 5 == 0;
            run.add_periods(
                1, stalls,
                Samples(stalls ? 6 : 2, sample_of("main;f" + std::to_string(random() % 5))));
        }
        wrong += find_differences(*run.finish().groups[0].profile).empty() ? 0 : 1;
    }
    EXPECT_LE(wrong, 4);
}

std::vector<GapKind> gap_kinds(const std::string& calls, Language language = Language::native) {
    std::vector<GapKind> kinds;
    for (const Gap& gap : gaps_of(*sample_of(calls, language).stack))
        kinds.push_back(gap.kind);
    return kinds;
}

TEST(Gaps, AreFoundFromTheOutermostAndTheInnermostFrame) {
    using enum GapKind;
    EXPECT_THAT(gap_kinds("?@libc.so.6;worker;read@libc.so.6;vfs_read@kernel"), IsEmpty());
    EXPECT_THAT(gap_kinds("io_wq_worker@kernel"), IsEmpty());
    EXPECT_THAT(gap_kinds("handle;parse"), ElementsAre(no_frame_pointer));
    EXPECT_THAT(gap_kinds("?@libc.so.6"), ElementsAre(no_frame_pointer, no_symbol));
    EXPECT_THAT(gap_kinds("main;?@kernel"), ElementsAre(kernel_hidden));
    EXPECT_THAT(gap_kinds("?@jit", Language::java), ElementsAre(no_frame_pointer, not_in_perf_map));
    EXPECT_THAT(gap_kinds("main;_PyEval_EvalFrameDefault", Language::python),
                ElementsAre(interpreter_only));
    std::string deep = "walk";
    for (std::size_t depth = 1; depth < Stack::max_depth; ++depth)
        deep += ";walk";
    EXPECT_THAT(gap_kinds(deep), ElementsAre(too_deep));
}

TEST(Profile, KeepsEverySampleButNotEveryStackWhenItsRoomIsUsedUp) {
    const auto room = std::make_shared<ProfileRoom>();
    *room = {.nodes = 50, .keeps_times = true, .max_timed_samples = 100};
    Profile profile(room);
    for (int i = 0; i < 1000; ++i) {
        const event::Sample sample = sample_of("main;f" + std::to_string(i) + ";leaf");
        profile.add({at(1ms * i), *sample.thread, *sample.stack});
    }
    EXPECT_LT(profile.nodes().size(), 60U);
    EXPECT_EQ(count_with_calls(profile)[0].in(), 1000U);
    EXPECT_EQ(label_of(*busiest_functions(profile)[0].function), "[other]");
    ASSERT_EQ(profile.thinning(), 16U);
    for (std::size_t i = 0; i < profile.timed_samples().size(); ++i)
        EXPECT_EQ(profile.timed_samples()[i].time, at(16ms * i));
}

} // namespace
} // namespace ts
