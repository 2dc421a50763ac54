// Finds out why the kernel does not let this process trace. Many causes share one error number, so
// each of them is confirmed by a small experiment or by the setting that is responsible.
#pragma once

#include "base/error.hpp"

#include <cstdint>
#include <optional>

namespace ts {

// The loader throws a Denied whenever it cannot trace this node.
class Denied : public Error {
public:
    explicit Denied(const std::string& message, std::string hint = {}, std::string missing = {})
        : Error(ExitStatus::untraceable, message, std::move(hint)), missing_(std::move(missing)) {}

    // Returns what a pod would have to be granted: the capability "SYS_ADMIN" or "SYS_RESOURCE", or
    // the SELinux type "spc_t". It is empty if none of these would help.
    [[nodiscard]] const std::string& missing() const { return missing_; }

private:
    std::string missing_;
};

// perf_event_open() opens one of these.
enum class PerfEvent : std::uint8_t { none, kprobe, timer };

// A FailedCall describes the step of loading or attaching that the kernel refused.
struct FailedCall {
    int error = 0;
    PerfEvent opens = PerfEvent::none; // With `none`, the call was bpf().
    bool verifier_objected = false;
    bool kernel_locks_maps = false; // Before Linux 5.11, BPF maps count as locked memory.
};

struct DenialEvidence {
    std::uint64_t capabilities = 0;
    bool in_user_namespace = false;
    std::string selinux_type;                      // This is empty if SELinux has no policy.
    std::optional<bool> in_confidentiality_mode;   // A pod cannot read this setting.
    std::optional<std::uint64_t> max_locked_bytes; // This is empty if there is no limit.
    int perf_event_paranoid = 0;
    bool has_seccomp_filter = false;

    // These are the results of the experiments.
    bool bpf_is_intercepted = false; // Something answers before the kernel looks at the call.
    bool perf_event_open_is_intercepted = false;
    bool security_module_refuses_bpf = false;
    bool kernel_reads_are_refused = false; // A program loads only if it reads no kernel memory.
    bool harmless_perf_event_is_refused = false;
};

bool has_capability(const DenialEvidence& evidence, unsigned capability);

// Returns the evidence that is in the files under `root`, without the results of any experiment.
DenialEvidence read_denial_evidence(const std::string& root = {});
// Returns all the evidence about this process. The experiments leave nothing behind.
DenialEvidence gather_denial_evidence(const FailedCall& call);

struct Denial {
    std::string cause;
    std::string remedy;
    std::string missing = {}; // See Denied::missing().
};

// Returns nothing if the call did not fail for lack of permission.
std::optional<Denial> explain_denial(const FailedCall& call, const DenialEvidence& evidence);

} // namespace ts
