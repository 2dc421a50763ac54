// vmtests/node_tests compares the rules with what real language runtimes report about themselves.
// These tests cover the releases and the failures that those tests do not.
#include "domain/runtime_rules.hpp"
#include "support.hpp"

namespace ts {
namespace {

ProcessContext on_64_cpus(std::vector<std::string> environment,
                          std::vector<std::string> arguments = {"java"}) {
    return {std::move(environment), std::move(arguments), 64, {120ms, 100ms, 0ms}, 2};
}

TEST(RuntimeRules, AnOldJvmReadsTheLimitOnlyOnACgroupVersionThatItSupports) {
    ProcessContext v1 = on_64_cpus({});
    v1.cgroup_version = 1;
    for (const auto& [version, on_v1, on_v2] :
         std::vector<std::tuple<std::string, unsigned, unsigned>>{{"1.8.0_181", 64, 64},
                                                                  {"1.8.0_191", 2, 64},
                                                                  {"1.8.0_372", 2, 2},
                                                                  {"11.0.15", 2, 64},
                                                                  {"11.0.16.1", 2, 2},
                                                                  {"21", 2, 2}}) {
        EXPECT_EQ(jvm_runtime(version, v1).threads, on_v1) << version;
        EXPECT_EQ(jvm_runtime(version, on_64_cpus({})).threads, on_v2) << version;
    }
}

TEST(RuntimeRules, JvmFlagsEndAtTheMainClassAndAreUnknownIfInAFile) {
    const std::string flag = "-XX:ActiveProcessorCount=7";
    EXPECT_EQ(jvm_runtime("21", on_64_cpus({}, {"java", "-cp", "lib", flag, "Main"})).threads, 7U);
    EXPECT_EQ(jvm_runtime("21", on_64_cpus({}, {"java", "-jar", "app.jar", flag})).threads, 2U);
    EXPECT_EQ(jvm_runtime("21", on_64_cpus({}, {"java", "@flags", "Main"})).threads, std::nullopt);
}

TEST(RuntimeRules, AnUnreadableEnvironmentIsNotTreatedAsEmpty) {
    ProcessContext hidden = on_64_cpus({});
    hidden.environment.reset();
    EXPECT_EQ(go_runtime({"1.22.1", "", ""}, on_64_cpus({"GOMAXPROCS=many"})).threads, 64U);
    EXPECT_EQ(go_runtime({"1.22.1", "", ""}, hidden).threads, std::nullopt);
    EXPECT_EQ(node_runtime("", hidden).threads, std::nullopt);
}

} // namespace
} // namespace ts
