// Orders of records that a real kernel gives only rarely. That the probes send the right records is
// for vmtests/ to show.
#include "capture/translate/translator.hpp"

#include "base/format.hpp"
#include "capture/translate/reorder_buffer.hpp"
#include "support.hpp"

namespace ts {
namespace {

constexpr GroupId root = 1;
constexpr GroupId pod = 2;
constexpr GroupId app = 3;

template <typename Record> RecordBytes bytes_of(const Record& record) {
    return std::as_bytes(std::span(&record, 1));
}

// Feeds records to a translator, and keeps its events as short sentences.
class Kernel : private EventSink {
public:
    explicit Kernel(KernelModel model) : translator_(model, true, *this) {
        name(app, pod, "app");
        name(pod, root, "pod");
        name(root, 0, "");
        reading(pod, 0);
        reading(app, 0);
        EXPECT_THAT(told(), ElementsAre("2 appeared /pod", "3 appeared /pod/app"));
    }

    void name(GroupId id, GroupId parent, const std::string& text) {
        ts_name_record record{header(TS_NAME, id), parent, {}};
        text.copy(record.name, text.size());
        translator_.apply(bytes_of(record));
    }

    void reading(GroupId id, __u64 throttled_time) {
        const ts_counters counters{throttled_time, 0, 0};
        translator_.apply(bytes_of(ts_bandwidth_record{header(TS_READING, id), id, 50'000'000,
                                                       100'000'000, 0, 0, counters, counters}));
    }

    void census(GroupId id, const std::vector<__u16>& queues, __u64 began_ago = 0) {
        ts_census_record record{};
        record.header = header(TS_CENSUS, id, 0, TS_FOLLOWED);
        record.began = time_ - began_ago;
        record.cpus = static_cast<__u16>(queues.size());
        std::ranges::copy(queues, record.queues);
        translator_.apply(bytes_of(record));
    }

    void queue(ts_kind kind, GroupId id, __u16 cpu, __u64 runnable, int flags = 0,
               Duration balance = {}, Duration charged = {}, Duration amount = {}) {
        translator_.apply(
            bytes_of(ts_queue_record{header(kind, id, cpu, flags), runnable, balance.count(),
                                     __u64(charged.count()), __u64(amount.count()), 0}));
    }

    void thread(ts_kind kind, GroupId id, __u16 cpu, __u32 tid, int flags = 0) {
        translator_.apply(bytes_of(ts_thread_record{header(kind, id, cpu, flags), tid, 0}));
    }

    // Ends the moment, and gives what it told.
    std::vector<std::string> told() {
        time_ += 1000;
        translator_.advance_to(Time(Duration(time_)));
        return std::exchange(told_, {});
    }

    Translator& translator() { return translator_; }

private:
    [[nodiscard]] ts_header header(ts_kind kind, GroupId id, __u16 cpu = 0, int flags = 0) const {
        return {time_, id, 0, cpu, static_cast<__u8>(kind), static_cast<__u8>(flags)};
    }

    static std::string words(const event::Appeared& it) {
        return "appeared " + it.state->identity.path;
    }
    static std::string words(const event::Renamed& it) { return "is now " + it.identity->path; }
    static std::string words(const event::Removed& /*it*/) { return "removed"; }
    static std::string words(const event::Loss& /*it*/) { return "loss"; }
    static std::string words(const event::Throttled& it) { return format("throttled@{}", it.cpu); }
    static std::string words(const event::Unthrottled& it) { return format("released@{}", it.cpu); }
    static std::string words(const event::Runnable& it) {
        return format("runnable {}", it.threads);
    }
    static std::string words(const event::Waiting& it) {
        return format("waiting@{} {}", it.cpu, it.threads);
    }
    static std::string words(const event::Granted& it) {
        return format("{} {}us", std::array{"slice", "refill", "return"}[std::size_t(it.kind)],
                      it.amount / 1us);
    }
    template <typename Other> static std::string words(const Other& /*it*/) { return "other"; }

    void accept(const Event& event) override {
        const auto text = std::visit([](const auto& what) { return words(what); }, event.what);
        told_.push_back(format("{} {}", event.group, text));
    }

    __u64 time_ = 1'000'000;
    std::vector<std::string> told_;
    Translator translator_;
};

using testing::Contains;
using testing::IsSupersetOf;

TEST(Classic, AParentHoldsTheThreadsThatItsThrottledChildHidesFromIt) {
    Kernel kernel(KernelModel::classic);
    kernel.census(app, {2});
    kernel.queue(TS_THROTTLE, app, 0, 2, TS_THROTTLED);
    EXPECT_THAT(kernel.told(), ElementsAre("3 runnable 2", "3 throttled@0", "3 waiting@0 2"));
    kernel.census(pod, {1});
    kernel.queue(TS_THROTTLE, pod, 0, 1, TS_THROTTLED);
    EXPECT_THAT(kernel.told(), ElementsAre("2 runnable 3", "2 throttled@0", "2 waiting@0 3"));
    kernel.queue(TS_UNTHROTTLE, app, 0, 2, TS_RELEASED | TS_ALONE);
    kernel.queue(TS_OCCUPANCY, pod, 0, 3, TS_THROTTLED);
    EXPECT_THAT(kernel.told(), ElementsAre("3 released@0", "3 waiting@0 0"));
}

TEST(Classic, AThrottleThatOvertakesTheOpeningCensusWaitsForIt) {
    Kernel kernel(KernelModel::classic);
    kernel.queue(TS_THROTTLE, app, 1, 1, TS_THROTTLED);
    EXPECT_THAT(kernel.told(), IsEmpty());
    kernel.census(app, {1, 1, 4 | TS_CENSUS_RUNNING}, 5000);
    EXPECT_THAT(kernel.told(), ElementsAre("3 runnable 6", "3 throttled@1", "3 waiting@1 1"));
}

TEST(Classic, ACensusDoesNotUndoAWakeUpThatItWasTooEarlyToSee) {
    Kernel kernel(KernelModel::classic);
    kernel.census(app, {0});
    kernel.queue(TS_THROTTLE, app, 0, 0, TS_THROTTLED);
    kernel.told();
    kernel.queue(TS_OCCUPANCY, app, 0, 1, TS_THROTTLED);
    EXPECT_THAT(kernel.told(), Contains("3 waiting@0 1"));
    kernel.census(app, {0}, 1500);
    EXPECT_THAT(kernel.told(), IsEmpty());
}

TEST(Classic, AWaiterThatChangesCpusIsAddedBeforeItIsTakenAway) {
    Kernel kernel(KernelModel::classic);
    kernel.census(app, {1, 0});
    kernel.queue(TS_THROTTLE, app, 0, 1, TS_THROTTLED);
    kernel.queue(TS_THROTTLE, app, 1, 0, TS_THROTTLED);
    kernel.told();
    kernel.queue(TS_OCCUPANCY, app, 0, 0, TS_THROTTLED);
    kernel.thread(TS_MOVE, app, 1, 77);
    EXPECT_THAT(kernel.told(), ElementsAre("3 waiting@1 1", "3 waiting@0 0"));
}

TEST(TaskBased, AThreadWaitsFromWhenItIsParkedUntilNoLimitHoldsIt) {
    Kernel kernel(KernelModel::task_based);
    for (const GroupId id : {app, pod}) {
        kernel.census(id, {1});
        kernel.queue(TS_THROTTLE, id, 0, 1, TS_THROTTLED);
    }
    EXPECT_THAT(kernel.told(), Not(Contains(HasSubstr("waiting"))));
    for (const GroupId id : {app, pod})
        kernel.queue(TS_OCCUPANCY, id, 0, 0, TS_THROTTLED);
    kernel.thread(TS_PARK, app, 0, 77);
    kernel.thread(TS_PARK, app, 0, 77); // a survey finds it again
    EXPECT_THAT(kernel.told(), ElementsAre("3 waiting@0 1", "2 waiting@0 1"));
    kernel.queue(TS_UNTHROTTLE, app, 0, 0, TS_RELEASED | TS_ALONE);
    EXPECT_THAT(kernel.told(), ElementsAre("3 released@0", "3 waiting@0 0"));
}

TEST(TaskBased, AnOpeningCensusDoesNotDropAThreadThatIsBeingParked) {
    Kernel kernel(KernelModel::task_based);
    kernel.queue(TS_THROTTLE, app, 1, 2, TS_THROTTLED);
    kernel.told();
    kernel.census(app, {2, 1});
    EXPECT_THAT(kernel.told(), Contains("3 runnable 4"));
}

TEST(TaskBased, AnUnthrottleThatGivesUpIsARefillAndNoRelease) {
    Kernel kernel(KernelModel::task_based);
    kernel.census(app, {1});
    kernel.queue(TS_THROTTLE, app, 0, 1, TS_THROTTLED, -2ms, 10ms);
    kernel.told();
    // 3 ms more were spent in the kernel, and the balance is 1 ms higher.
    kernel.queue(TS_UNTHROTTLE, app, 0, 1, TS_THROTTLED, -1ms, 13ms);
    EXPECT_THAT(kernel.told(), ElementsAre("3 refill 4000us"));
}

TEST(TaskBased, AChargeThatTheBalanceDoesNotShowIsNoRefill) {
    Kernel kernel(KernelModel::task_based);
    kernel.census(app, {1});
    kernel.queue(TS_THROTTLE, app, 0, 1, TS_THROTTLED, -2ms, 10ms);
    kernel.told();
    kernel.queue(TS_BALANCE, app, 0, 0, 0, -3ms, 12ms);
    kernel.queue(TS_BALANCE, app, 0, 0, TS_OFFERED, -1ms, 12ms);
    EXPECT_THAT(kernel.told(), ElementsAre("3 refill 2000us"));
}

TEST(TheLedger, FindsAReturnEvenAfterMoreWasCharged) {
    Kernel kernel(KernelModel::classic);
    kernel.queue(TS_SLICE, app, 0, 0, 0, 5ms, 0ms, 5ms);
    // 2 ms used, 2 ms returned, and then the last 1 ms and 3 ms of debt used.
    kernel.queue(TS_SLICE, app, 0, 0, 0, 5ms, 6ms, 8ms);
    EXPECT_THAT(kernel.told(), ElementsAre("3 slice 5000us", "3 return 2000us", "3 slice 8000us"));
}

TEST(TheLedger, InventsNothingAcrossALoss) {
    Kernel kernel(KernelModel::classic);
    kernel.queue(TS_SLICE, app, 0, 0, 0, 5ms, 0ms, 5ms);
    kernel.translator().lose(9);
    kernel.queue(TS_BALANCE, app, 0, 0, 0, 1ms, 1ms);
    EXPECT_THAT(kernel.told(), ElementsAre("3 slice 5000us", "0 loss"));
}

TEST(Reconciling, ForgivesOneReadingThatIsAheadButNotAGapThatStays) {
    Kernel kernel(KernelModel::classic);
    kernel.reading(app, 0);
    kernel.reading(app, 700);
    kernel.queue(TS_UNTHROTTLE, app, 0, 0, TS_RELEASED, {}, {}, 700ns);
    kernel.reading(app, 700);
    kernel.reading(app, 700);
    EXPECT_THAT(kernel.told(), ElementsAre("3 released@0"));
    kernel.reading(app, 900);
    kernel.reading(app, 900);
    EXPECT_THAT(kernel.told(), ElementsAre("3 loss"));
    EXPECT_EQ(kernel.translator().take_doubtful().at(0).id, app);
}

TEST(Reconciling, NoticesAThrottleWhoseEndWasMissed) {
    Kernel kernel(KernelModel::classic);
    kernel.census(app, {1});
    kernel.queue(TS_THROTTLE, app, 0, 1, TS_THROTTLED);
    kernel.told();
    kernel.queue(TS_OCCUPANCY, app, 0, 1, TS_RUNNING);
    EXPECT_THAT(kernel.told(), ElementsAre("3 loss"));
}

TEST(Groups, FollowARenamedAncestorAndVanishWhenASurveyMissesThem) {
    Kernel kernel(KernelModel::classic);
    kernel.name(pod, root, "new");
    EXPECT_THAT(kernel.told(), IsSupersetOf({"2 is now /new", "3 is now /new/app"}));
    kernel.translator().prune({{root, root}}, kernel.translator().time());
    EXPECT_THAT(kernel.told(), ElementsAre("3 removed", "2 removed"));
}

TEST(Groups, EndWhenTheControllerIsSwitchedOffAndOnAgain) {
    Kernel kernel(KernelModel::classic);
    kernel.translator().prune({{root, root}, {pod, pod}, {app, 99}}, kernel.translator().time());
    EXPECT_THAT(kernel.told(), ElementsAre("3 removed"));
}

TEST(TheLedger, InventsNothingWhenACpuGoesOffline) {
    Kernel kernel(KernelModel::classic);
    kernel.queue(TS_SLICE, app, 0, 0, 0, 5ms, 0ms, 5ms);
    kernel.queue(TS_OFFLINE, 0, 0, 0);
    kernel.queue(TS_BALANCE, app, 0, 0, 0, 1ns, 1ms);
    EXPECT_THAT(kernel.told(), ElementsAre("3 slice 5000us"));
}

TEST(TheSorter, ReleasesInTimeOrderAndKeepsTheOrderWithinAMoment) {
    Sorter sorter;
    __u64 arrival = 0;
    for (const __u64 time : {30U, 10U, 20U, 10U, 40U})
        sorter.add(bytes_of(ts_header{time, arrival++, 0, 0, 0, 0}));
    std::vector<__u64> order;
    const auto keep = [&](RecordBytes bytes) { order.push_back(decode<ts_header>(bytes).group); };
    sorter.release(at(20ns), keep);
    EXPECT_THAT(order, ElementsAre(1, 3, 2));
    sorter.add(bytes_of(ts_header{35, arrival, 0, 0, 0, 0}));
    sorter.release(at(1s), keep);
    EXPECT_THAT(order, ElementsAre(1, 3, 2, 0, 5, 4));
}

} // namespace
} // namespace ts
