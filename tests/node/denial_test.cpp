#include "node/denial.hpp"

#include "support.hpp"

#include <cerrno>

namespace ts {
namespace {

constexpr std::uint64_t sys_admin = 1ULL << 21U;
constexpr std::uint64_t perfmon = 1ULL << 38U;
constexpr std::uint64_t bpf = 1ULL << 39U;

// The DaemonSet's pod always has a filter, and often a limit on locked memory.
DenialEvidence in_pod() {
    DenialEvidence evidence;
    evidence.capabilities = bpf | perfmon;
    evidence.has_seccomp_filter = true;
    evidence.max_locked_bytes = 65536;
    evidence.perf_event_paranoid = 3;
    return evidence;
}

void expect_denial(const FailedCall& call, const DenialEvidence& evidence, const char* cause,
                   const char* missing) {
    const Denial denial = explain_denial(call, evidence).value_or(Denial{});
    EXPECT_THAT(denial.cause, HasSubstr(cause));
    EXPECT_EQ(denial.missing, missing) << denial.cause;
}

TEST(ADenial, NamesAMissingCapabilityBeforeAnythingElse) {
    DenialEvidence evidence = in_pod();
    evidence.capabilities = bpf;
    evidence.bpf_is_intercepted = true;
    expect_denial({EPERM}, evidence, "CAP_PERFMON", "");
}

TEST(ADenial, BlamesNoSettingThatDidNotCauseIt) {
    expect_denial({EPERM}, in_pod(), "security policy", "");
    expect_denial({.error = EACCES, .opens = PerfEvent::kprobe}, in_pod(), "security policy", "");
}

TEST(ADenial, IsNotFoundInAMissingFeatureOrAnObjectionOfTheVerifier) {
    DenialEvidence evidence = in_pod();
    evidence.selinux_type = "container_t";
    EXPECT_FALSE(explain_denial({EINVAL}, evidence));
    EXPECT_FALSE(explain_denial({.error = EACCES, .verifier_objected = true}, evidence));
}

TEST(ADenial, AsksForSysAdminOnlyIfThatWouldAllowKprobes) {
    const FailedCall kprobe{.error = EACCES, .opens = PerfEvent::kprobe};
    DenialEvidence evidence = in_pod();
    evidence.harmless_perf_event_is_refused = true;
    expect_denial(kprobe, evidence, "perf_event_paranoid is 3", "SYS_ADMIN");
    evidence.capabilities |= sys_admin;
    expect_denial(kprobe, evidence, "security policy", "");
}

TEST(ADenial, AsksForSysResourceOnlyIfMapsAreLockedMemory) {
    const FailedCall old_kernel{.error = EPERM, .kernel_locks_maps = true};
    DenialEvidence evidence = in_pod();
    // Bottlerocket's containers have this type too, and may use BPF.
    evidence.selinux_type = "container_t";
    expect_denial(old_kernel, evidence, "64 KiB", "SYS_RESOURCE");
    evidence.security_module_refuses_bpf = true;
    expect_denial(old_kernel, evidence, "security policy", "");
}

TEST(ADenial, AsksForSpcOnlyInAContainer) {
    DenialEvidence evidence = in_pod();
    evidence.selinux_type = "container_t";
    expect_denial({EACCES}, evidence, "SELinux", "spc_t");
    for (const char* type : {"spc_t", "init_t"}) {
        evidence.selinux_type = type;
        expect_denial({EACCES}, evidence, type, "");
    }
}

TEST(ADenial, AsksForNothingUnderALockdown) {
    DenialEvidence evidence = in_pod();
    evidence.selinux_type = "container_t";
    evidence.kernel_reads_are_refused = true;
    expect_denial({EINVAL}, evidence, "locked down", "");
    evidence.in_confidentiality_mode = false;
    expect_denial({EINVAL}, evidence, "SELinux", "spc_t");
}

std::string selinux_type(const std::string& context, const std::string& enforce = "1") {
    const FakeRoot root{{"/proc/self/attr/current", context}, {"/sys/fs/selinux/enforce", enforce}};
    return read_denial_evidence(root.path()).selinux_type;
}

TEST(AnSelinuxType, IsReadOnlyFromAContextThatIsEnforced) {
    using namespace std::string_literals;
    EXPECT_EQ(selinux_type("system_u:system_r:container_t:s0:c1,c2\0"s), "container_t");
    EXPECT_EQ(selinux_type("system_u:system_r:container_t:s0", "0"), "");
    EXPECT_EQ(selinux_type("kernel\0"s), "");
    EXPECT_EQ(selinux_type("lxd-a:b:c (enforce)\n"), "");
}

} // namespace
} // namespace ts
