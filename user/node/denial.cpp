#include "node/denial.hpp"

#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

#include <linux/bpf.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace ts {
namespace {

// Returns the error of a system call that opens a descriptor, or 0 if the call worked.
int error_of(long result) {
    const int error = result < 0 ? errno : 0;
    const Fd opened(static_cast<int>(result));
    return error;
}

int try_bpf(int command, const bpf_attr& attributes, unsigned size = sizeof(bpf_attr)) {
    return error_of(syscall(SYS_bpf, command, &attributes, size));
}

int try_perf_event(unsigned long flags) {
    perf_event_attr event{};
    event.size = sizeof(event);
    event.type = PERF_TYPE_SOFTWARE;
    event.config = PERF_COUNT_SW_DUMMY;
    event.disabled = event.exclude_kernel = event.exclude_hv = 1;
    return error_of(syscall(SYS_perf_event_open, &event, 0, -1, -1, flags));
}

// The kernel demands that every unused byte is zero, which braces do not promise for a union.
bpf_attr empty_attributes() {
    bpf_attr attributes;
    std::fill_n(reinterpret_cast<char*>(&attributes), sizeof(attributes), 0);
    return attributes;
}

// Loads a program that calls one helper with the arguments (stack, 0, 0). It is never attached.
int try_helper(bpf_func_id helper) {
    constexpr std::uint8_t move = BPF_ALU64 | BPF_MOV;
    const std::array<bpf_insn, 7> program{{
        {move | BPF_X, BPF_REG_1, BPF_REG_10, 0, 0},
        {BPF_ALU64, BPF_REG_1, 0, 0, -8}, // The operation with the number 0 adds.
        {move, BPF_REG_2, 0, 0, 0},
        {move, BPF_REG_3, 0, 0, 0},
        {BPF_JMP | BPF_CALL, 0, 0, 0, helper},
        {move, BPF_REG_0, 0, 0, 0},
        {BPF_JMP | BPF_EXIT, 0, 0, 0, 0},
    }};
    bpf_attr attributes = empty_attributes();
    attributes.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
    attributes.insn_cnt = program.size();
    attributes.insns = reinterpret_cast<std::uintptr_t>(program.data());
    attributes.license = reinterpret_cast<std::uintptr_t>("GPL");
    return try_bpf(BPF_PROG_LOAD, attributes);
}

bool is_refusal(int error) {
    return error == EPERM || error == EACCES;
}

// A context is "user:role:type", and then perhaps a level. AppArmor writes "profile (mode)" in the
// same file, and the name of a profile can also contain colons.
std::string selinux_type_in(std::string_view context) {
    context = trim(context.substr(0, context.find('\0')));
    const auto parts = split(context, ':');
    return parts.size() >= 3 && !context.ends_with(')') ? std::string(parts[2]) : "";
}

Denial seccomp_denial(std::string_view call) {
    return {format("a seccomp filter blocks the system call {}()", call),
            format("Run it under a seccomp profile that allows {}(). The default profiles of some "
                   "container runtimes allow that call only with CAP_SYS_ADMIN.",
                   call)};
}

Denial selinux_denial(const std::string& type) {
    const std::string cause = format("SELinux does not allow it for the type {}", printable(type));
    if (type.starts_with("container_") || type == "svirt_lxc_net_t")
        return {cause,
                "Run the container with the SELinux type spc_t. In a pod, set "
                "securityContext.seLinuxOptions.type.",
                "spc_t"};
    return {cause, "Run it in a domain that may use the classes bpf and perf_event. The command "
                   "ausearch -m avc shows what was refused."};
}

} // namespace

bool has_capability(const DenialEvidence& evidence, unsigned capability) {
    return (evidence.capabilities >> capability & 1U) != 0;
}

DenialEvidence read_denial_evidence(const std::string& root) {
    const auto read = [&](const char* path) { return read_file(root + path); };
    DenialEvidence evidence;
    const std::string status = read("/proc/self/status").value_or("");
    const std::string_view digits = value_of(status, "CapEff");
    std::from_chars(digits.data(), digits.data() + digits.size(), evidence.capabilities, 16);
    evidence.has_seccomp_filter = value_of(status, "Seccomp") == "2";
    if (const auto map = read("/proc/self/uid_map"))
        evidence.in_user_namespace = map->find("4294967295") == std::string::npos;
    // A pod cannot see whether the policy is enforced, so only a clear "no" rules SELinux out.
    if (trim(read("/sys/fs/selinux/enforce").value_or("")) != "0")
        evidence.selinux_type = selinux_type_in(read("/proc/self/attr/current").value_or(""));
    if (const auto modes = read("/sys/kernel/security/lockdown"))
        evidence.in_confidentiality_mode = modes->find("[confidentiality]") != std::string::npos;
    evidence.perf_event_paranoid =
        to_integer<int>(trim(read("/proc/sys/kernel/perf_event_paranoid").value_or("")))
            .value_or(0);
    return evidence;
}

DenialEvidence gather_denial_evidence(const FailedCall& call) {
    DenialEvidence evidence = read_denial_evidence();
    if (rlimit limit{}; getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        evidence.max_locked_bytes = limit.rlim_cur;

    // The kernel rejects an absurd size and unknown flags before it asks any security module, so
    // any other answer comes from a filter.
    const bpf_attr empty = empty_attributes();
    evidence.bpf_is_intercepted = try_bpf(BPF_MAP_LOOKUP_ELEM, empty, 1U << 30U) != E2BIG;
    // A security module is asked before the kernel finds that these two requests are invalid.
    evidence.security_module_refuses_bpf =
        is_refusal(try_bpf(BPF_MAP_CREATE, empty)) || try_bpf(BPF_PROG_LOAD, empty) == EACCES;
    // Lockdown hides this helper from the verifier, which then calls the program invalid.
    evidence.kernel_reads_are_refused =
        try_helper(BPF_FUNC_ktime_get_ns) == 0 && try_helper(BPF_FUNC_probe_read_kernel) == EINVAL;
    // A filter can also kill the caller, so perf_event_open() is called only if it was called
    // before.
    if (call.opens != PerfEvent::none) {
        evidence.perf_event_open_is_intercepted = try_perf_event(~0UL) != EINVAL;
        evidence.harmless_perf_event_is_refused = try_perf_event(PERF_FLAG_FD_CLOEXEC) == EACCES;
    }
    return evidence;
}

std::optional<Denial> explain_denial(const FailedCall& call, const DenialEvidence& evidence) {
    const bool is_admin = has_capability(evidence, CAP_SYS_ADMIN);
    const bool opens_event = call.opens != PerfEvent::none;
    if (!is_admin && !(has_capability(evidence, CAP_BPF) && has_capability(evidence, CAP_PERFMON)))
        return Denial{"this process needs both CAP_BPF and CAP_PERFMON, or else CAP_SYS_ADMIN",
                      "Run it as root (sudo), or in a container that has those capabilities."};
    if (evidence.in_user_namespace)
        return Denial{"this process is root only inside a user namespace",
                      "Run it as the node's own root, not in a rootless container."};

    // A filter can answer with any error, and some runtimes choose ENOSYS.
    if (evidence.has_seccomp_filter && evidence.bpf_is_intercepted)
        return seccomp_denial("bpf");
    if (evidence.has_seccomp_filter && opens_event && evidence.perf_event_open_is_intercepted) {
        Denial denial = seccomp_denial("perf_event_open");
        // The probes can do without kprobes, but sampling has no other way.
        denial.missing = call.opens == PerfEvent::timer && !is_admin ? "SYS_ADMIN" : "";
        return denial;
    }

    const bool has_selinux = !evidence.selinux_type.empty();
    if (evidence.in_confidentiality_mode.value_or(evidence.kernel_reads_are_refused))
        return Denial{"the kernel is locked down in confidentiality mode, in which no BPF program "
                      "may read its memory",
                      "No privilege overrides that. Boot the node with lockdown=integrity, which "
                      "allows tracing."};
    // From Linux 5.6 to 5.15, an SELinux policy can apply the rules of lockdown to one type.
    if (evidence.kernel_reads_are_refused && has_selinux)
        return selinux_denial(evidence.selinux_type);

    // The verifier also fails with EACCES.
    if (!is_refusal(call.error) || (call.error == EACCES && call.verifier_objected))
        return std::nullopt;
    // Only kernels with Debian's or Ubuntu's patch give the values above 2 a meaning.
    if (opens_event && !is_admin && evidence.perf_event_paranoid > 2 &&
        evidence.harmless_perf_event_is_refused)
        return Denial{format("kernel.perf_event_paranoid is {}, so {} CAP_SYS_ADMIN",
                             evidence.perf_event_paranoid,
                             call.opens == PerfEvent::kprobe ? "kprobes need" : "sampling needs"),
                      "Give it CAP_SYS_ADMIN, or set kernel.perf_event_paranoid to 2.",
                      "SYS_ADMIN"};
    // SELinux refuses with EACCES, and the limit on locked memory with EPERM.
    if (call.error == EACCES && has_selinux)
        return selinux_denial(evidence.selinux_type);
    if (call.error == EPERM && !opens_event && call.kernel_locks_maps &&
        evidence.max_locked_bytes && !evidence.security_module_refuses_bpf)
        return Denial{format("this kernel counts BPF maps as locked memory, and RLIMIT_MEMLOCK "
                             "allows only {} KiB for all processes of this user",
                             *evidence.max_locked_bytes / 1024),
                      "Give it CAP_SYS_RESOURCE, with which it lifts that limit itself, or start "
                      "it with ulimit -l unlimited.",
                      "SYS_RESOURCE"};
    return Denial{"this process has the required capabilities, so a security policy of the kernel "
                  "must be blocking it",
                  "Look for AppArmor, SELinux or a security agent in the kernel's log, and ask the "
                  "node's administrator whether BPF tracing can be allowed."};
}

} // namespace ts
