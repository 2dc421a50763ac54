#include "node/sched_ext.hpp"

#include "support.hpp"

namespace ts {
namespace {

void set_state(const FakeRoot& root, const std::string& state, int starts) {
    root.add("/sys/kernel/sched_ext/state", state + "\n");
    root.add("/sys/kernel/sched_ext/enable_seq", std::to_string(starts) + "\n");
}

TEST(SchedExt, IsNeverInUseOnAKernelWithoutIt) {
    const FakeRoot root{};
    EXPECT_FALSE(SchedExtWatch(root.path()).was_in_use());
}

TEST(SchedExt, CountsForEverySpanInWhichASchedulerRan) {
    const FakeRoot root{};
    set_state(root, "disabled", 4);
    SchedExtWatch watch(root.path());
    EXPECT_FALSE(watch.was_in_use());
    set_state(root, "enabling", 4);
    EXPECT_TRUE(watch.was_in_use());
    set_state(root, "enabled", 5);
    EXPECT_TRUE(watch.was_in_use());
    set_state(root, "disabled", 5);
    EXPECT_TRUE(watch.was_in_use());
    EXPECT_FALSE(watch.was_in_use());
    set_state(root, "disabled", 6);
    EXPECT_TRUE(watch.was_in_use());
    EXPECT_FALSE(watch.was_in_use());
}

} // namespace
} // namespace ts
