#include "node/cgroup/cgroups.hpp"

#include "support.hpp"

namespace ts {
namespace {

const char* const unified = "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n";
const char* const hybrid =
    "31 30 0:27 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
    "32 30 0:28 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
    "33 30 0:29 / /sys/fs/cgroup/cpuacct,cpu rw shared:9 - cgroup cgroup rw,cpuacct,cpu\n";

std::vector<std::string> paths(const std::vector<Cgroup>& cgroups) {
    std::vector<std::string> all;
    all.reserve(cgroups.size());
    for (const Cgroup& cgroup : cgroups)
        all.push_back(cgroup.path);
    return all;
}

TEST(CpuMount, IsTheV1MountWhenTheV2MountLacksTheController) {
    const FakeRoot root{{"/proc/self/mountinfo", hybrid},
                        {"/sys/fs/cgroup/cpuacct,cpu/", ""},
                        {"/sys/fs/cgroup/unified/cgroup.controllers", "cpuset io\n"}};
    const CpuMount mount = find_cpu_mount(root.path());
    EXPECT_EQ(mount.point, "/sys/fs/cgroup/cpuacct,cpu");
    EXPECT_EQ(mount.version, 1);
}

TEST(CpuMount, MayHaveASpaceInItsNameAndShowOnlyASubtree) {
    const FakeRoot root{
        {"/proc/self/mountinfo", "9 1 0:29 /docker/a /my\\040groups rw - cgroup cgroup rw,cpu\n"},
        {"/my groups/inner/", ""}};
    const CpuMount mount = find_cpu_mount(root.path());
    EXPECT_THAT(paths(find_cgroups(mount, "/my groups/inner")), ElementsAre("/docker/a/inner"));
    EXPECT_THAT(paths(find_cgroups(mount, "docker/a/inner")), ElementsAre("/docker/a/inner"));
    EXPECT_THAT(error_text([&] { find_cgroups(mount, "/d"); }), HasSubstr("no cgroup"));
}

TEST(CpuMount, ThatIsMissingMakesTheNodeUntraceable) {
    const FakeRoot root{{"/proc/self/mountinfo", std::string("garbage\n") + unified}};
    EXPECT_THAT(error_text([&] { find_cpu_mount(root.path()); }, ExitStatus::untraceable),
                HasSubstr("mount -t cgroup2"));
}

class Cgroups : public testing::Test {
protected:
    FakeRoot root{{"/proc/self/mountinfo", unified},
                  {"/proc/7/cgroup", "3:cpuset:/elsewhere\n0::/pods/a:cri:b\n"},
                  {"/sys/fs/cgroup/cgroup.controllers", "cpuset cpu io\n"},
                  {"/sys/fs/cgroup/pods/cpu.max", "max"},
                  {"/sys/fs/cgroup/pods/a:cri:b/", ""},
                  {"/sys/fs/cgroup/pods/my\\x2dapp/", ""}};
    CpuMount mount = find_cpu_mount(root.path());
};

TEST_F(Cgroups, AreFoundHoweverTheyAreTyped) {
    for (const char* typed : {"/pods", "pods", "pods/", "/sys/fs/cgroup/pods/", "//pods/./",
                              "0::/pods", "/pods/a/..", "/../pods"})
        EXPECT_THAT(paths(find_cgroups(mount, typed)), ElementsAre("/pods")) << typed;
    EXPECT_THAT(paths(find_cgroups(mount, "/sys/fs/cgroup")), ElementsAre("/"));
}

TEST_F(Cgroups, AreMatchedByAGlobInWhichABackslashIsLiteral) {
    EXPECT_THAT(paths(find_cgroups(mount, "pods/*")),
                ElementsAre("/pods/a:cri:b", "/pods/my\\x2dapp"));
    EXPECT_THAT(paths(find_cgroups(mount, "*/my\\x2d*")), ElementsAre("/pods/my\\x2dapp"));
}

TEST_F(Cgroups, ThatDoNotExistAreAUsageError) {
    EXPECT_THAT(error_text([&] { find_cgroups(mount, "pod"); }), HasSubstr("no cgroup '/pod'"));
    EXPECT_THAT(error_text([&] { find_cgroups(mount, "pods/cpu.max"); }),
                HasSubstr("Not a directory"));
    EXPECT_THAT(error_text([&] { find_cgroups(mount, ""); }), HasSubstr("empty"));
}

TEST_F(Cgroups, OfAProcessMayContainColons) {
    EXPECT_EQ(cgroup_of_process(mount, 7).path, "/pods/a:cri:b");
    EXPECT_THAT(error_text([&] { cgroup_of_process(mount, 8); }), HasSubstr("no process 8"));
}

} // namespace
} // namespace ts
