#include "analysis/summary/attribution.hpp"
#include "support.hpp"

namespace ts {
namespace {

TEST(AThreadsName, LosesItsNumbersAndKeepsItsWords) {
    for (const auto& [comm, stem] :
         std::vector<std::pair<std::string, std::string>>{{"GC Thread#3", "GC Thread"},
                                                          {"pool-2-thread-17", "pool-thread"},
                                                          {"worker12", "worker"},
                                                          {"C2 CompilerThre", "C2 CompilerThre"},
                                                          {"k8s-sync", "k8s-sync"},
                                                          {"123", "123"}})
        EXPECT_EQ(name_stem(comm), stem);
}

TEST(ThousandsOfThreads, UseBoundedMemoryWithExactTotalsAndALateBusyThreadStaysSeparate) {
    ThreadTable<ThreadTimes> table;
    const auto add = [&](std::uint32_t id, const std::string& comm, Duration cpu) {
        table.add(std::make_shared<Thread>(Thread{id, id, {}, comm}), 0, {{cpu}});
    };
    for (std::uint32_t id = 1; id <= 20'000; ++id) {
        add(id, id % 2 == 0 ? "probe" : "x" + std::to_string(id) + "x", 20ms);
        if (id == 15'000)
            add(99'999, "hog", 5s);
    }
    EXPECT_LE(table.entries().size(), 256U);
    std::map<std::string, Duration> by_name;
    Duration total{};
    for (const auto& entry : table.entries()) {
        by_name[entry.thread->comm] += entry.totals.cpu;
        total += entry.totals.cpu;
    }
    EXPECT_EQ(total, 405s);
    EXPECT_EQ(by_name["probe"], 200s);
    EXPECT_EQ(by_name["hog"], 5s);
    EXPECT_GT(by_name["other"], 190s);
}

} // namespace
} // namespace ts
