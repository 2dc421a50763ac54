#include "node/host_info.hpp"

#include "support.hpp"

namespace ts {
namespace {

TEST(CpuList, ContainsRangesAndSingleCpus) {
    EXPECT_THAT(parse_cpu_list("0-2,5,7-8\n"), ElementsAre(0, 1, 2, 5, 7, 8));
    EXPECT_THAT(parse_cpu_list("0-x"), IsEmpty());
}

TEST(NodeName, ComesFromTheEnvironmentBeforeTheHostsFile) {
    const FakeRoot root{{"/etc/hostname", "from-file\n"}};
    setenv("THROTTLESCOPE_NODE_NAME", "from-pod", 1);
    EXPECT_EQ(describe_host(root.path()).name, "from-pod");
    EXPECT_EQ(describe_host().name, "from-pod");
    setenv("THROTTLESCOPE_NODE_NAME", "", 1);
    EXPECT_EQ(describe_host(root.path()).name, "from-file");
    unsetenv("THROTTLESCOPE_NODE_NAME");
    EXPECT_EQ(describe_host(root.path()).name, "from-file");
}

} // namespace
} // namespace ts
