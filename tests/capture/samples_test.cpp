#include "capture/stacks/sample_interval.hpp"
#include "capture/stacks/sample_merger.hpp"
#include "support.hpp"

namespace ts {
namespace {

TEST(SampleInterval, IsCloseToTheRateAndVisitsEveryPhaseEvenly) {
    constexpr std::size_t parts = 10;
    constexpr int samples = 1000;
    for (const Duration tick :
         {Duration(1ms), Duration(3'333'333), Duration(4ms), Duration(10ms)}) {
        for (const unsigned rate : {1U, 10U, 20U, 50U, 99U, 100U, 250U, 997U, 1000U}) {
            const Duration interval = choose_sample_interval(rate, tick);
            EXPECT_NEAR(1e9 / static_cast<double>(interval.count()), rate, 0.031 * rate);
            for (const Duration cycle : {tick, Duration(100ms), Duration(1s)}) {
                std::array<int, parts> counts{};
                for (int n = 0; n < samples; ++n)
                    ++counts[static_cast<std::size_t>(n * interval % cycle * parts / cycle)];
                EXPECT_THAT(counts,
                            testing::Each(testing::AllOf(testing::Gt(65), testing::Lt(135))))
                    << rate << " Hz, cycle of " << cycle.count();
            }
        }
    }
}

// Cgroup 5 is in the groups 1 and 2, cgroup 6 is not selected, and cgroup 7 is not known at first.
class SampleMergerTest : public testing::Test {
protected:
    SampleMergerTest() { merger.accept({at(1ms), 0, event::Clock{}}); }

    void add(Duration time, GroupId cgroup = 5) {
        ts_sample_record record{};
        record.task.header.time = static_cast<std::uint64_t>(time.count());
        record.task.header.cgroup_id = cgroup;
        record.kernel_frames = 3;
        record.user_frames = 1;
        merger.add(std::as_bytes(std::span(&record, 1)));
    }
    void finish(std::size_t job) {
        jobs.at(job)->stack.frames = {std::make_shared<Frame>(Frame{"handler"})};
        jobs.at(job)->is_done = true;
    }
    // Returns a sample as its time and its group, and any other event as its time.
    std::vector<std::string> seen() {
        std::vector<std::string> texts;
        for (const Event& event : sink.events)
            texts.push_back(std::to_string(event.time.time_since_epoch() / 1ms) +
                            (event.group != 0 ? " in " + std::to_string(event.group) : ""));
        return texts;
    }

    std::map<GroupId, std::vector<GroupId>> groups{{5, {1, 2}}, {6, {}}};
    std::vector<std::shared_ptr<symbols::Job>> jobs;
    symbols::KernelSymbols kernel{"/nonexistent"};
    EventCollector sink;
    SampleMerger merger{{[this](GroupId id) {
                             return groups.contains(id) ? std::optional(groups[id]) : std::nullopt;
                         },
                         [this](const symbols::RawStack&) {
                             return jobs.emplace_back(std::make_shared<symbols::Job>());
                         },
                         kernel},
                        sink};
};

TEST_F(SampleMergerTest, PutsEachSampleAtItsTimeInEachOfItsGroups) {
    add(30ms);
    add(10ms);
    add(12ms, 6);
    add(14ms, 7);
    ASSERT_EQ(jobs.size(), 3U);
    for (std::size_t job = 0; job < 3; ++job)
        finish(job);
    groups[7] = {3};
    merger.accept({at(20ms), 0, event::Clock{}});
    EXPECT_THAT(seen(), ElementsAre("1", "10 in 1", "10 in 2", "14 in 3", "20"));
    const Stack& stack = *std::get<event::Sample>(sink.events[1].what).stack;
    ASSERT_EQ(stack.frames.size(), 2U) << "unnamed kernel frames count as one";
    EXPECT_EQ(stack.frames[1]->function, "handler");
}

TEST_F(SampleMergerTest, HoldsLaterEventsUntilTheNamesAreReady) {
    add(10ms);
    merger.accept({at(20ms), 0, event::Clock{}});
    merger.release();
    EXPECT_THAT(seen(), ElementsAre("1"));
    finish(0);
    merger.release();
    EXPECT_THAT(seen(), ElementsAre("1", "10 in 1", "10 in 2", "20"));
}

TEST_F(SampleMergerTest, SendsASampleWithoutNamesIfTheyTakeTooLong) {
    add(10ms);
    jobs[0]->received -= SampleMerger::max_wait;
    merger.accept({at(20ms), 0, event::End{}});
    EXPECT_THAT(seen(), ElementsAre("1", "10 in 1", "10 in 2", "20"));
    EXPECT_EQ(std::get<event::Sample>(sink.events[1].what).stack->frames.back()->kind,
              FrameKind::too_slow);
    EXPECT_TRUE(jobs[0]->is_cancelled);
}

} // namespace
} // namespace ts
