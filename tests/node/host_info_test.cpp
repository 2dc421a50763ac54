#include "node/host_info.hpp"

#include "support.hpp"

namespace ts {
namespace {

TEST(CpuList, ContainsRangesAndSingleCpus) {
    EXPECT_THAT(parse_cpu_list("0-2,5,7-8\n"), ElementsAre(0, 1, 2, 5, 7, 8));
    EXPECT_THAT(parse_cpu_list("0-x"), IsEmpty());
}

std::string cause(const std::string& status, const std::string& lockdown = "[none] integrity") {
    const FakeRoot root{{"/proc/self/status", status}, {"/sys/kernel/security/lockdown", lockdown}};
    return explain_denial(root.path()).cause;
}

TEST(PermissionDenial, IsExplainedByItsMostLikelyCause) {
    const std::string bpf_and_perfmon = "CapEff:\t000000c000000000\n";
    EXPECT_THAT(cause("CapEff:\t0000008000000000\n"), HasSubstr("CAP_PERFMON"));
    EXPECT_THAT(cause(bpf_and_perfmon, "none [confidentiality]"), HasSubstr("locked down"));
    EXPECT_THAT(cause(bpf_and_perfmon + "Seccomp:\t2\n"), HasSubstr("seccomp"));
    EXPECT_THAT(cause(bpf_and_perfmon + "Seccomp:\t0\n"), HasSubstr("security policy"));
}

} // namespace
} // namespace ts
