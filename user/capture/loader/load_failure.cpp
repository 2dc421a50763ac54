#include "capture/loader/load_failure.hpp"

#include "base/file.hpp"
#include "base/format.hpp"

#include <bpf/libbpf.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>

namespace ts {
namespace {

// libbpf logs through one global callback.
std::string& libbpf_log() {
    static std::string log;
    return log;
}

int log_libbpf_message(libbpf_print_level level, const char* pattern, va_list arguments) {
    static const bool verbose = std::getenv("THROTTLESCOPE_DEBUG") != nullptr;
    if (level == LIBBPF_DEBUG && !verbose)
        return 0;
    char* message = nullptr;
    if (vasprintf(&message, pattern, arguments) < 0)
        return 0;
    const std::unique_ptr<char, decltype(&std::free)> owner(message, std::free);
    if (verbose)
        write_all(STDERR_FILENO, message);
    if (level != LIBBPF_DEBUG)
        libbpf_log() += message;
    return 0;
}

} // namespace

void start_libbpf_log() {
    libbpf_set_print(log_libbpf_message);
    libbpf_log().clear();
}

bool counts_maps_as_locked_memory(const KernelTypes& types) {
    return types.has_struct("bpf_map_memory");
}

void fail(const KernelTypes& types, const std::string& what, int reason, bool opens_kprobe) {
    const FailedCall call{.error = reason,
                          .opens = opens_kprobe ? PerfEvent::kprobe : PerfEvent::none,
                          .verifier_objected =
                              libbpf_log().find("BEGIN PROG LOAD LOG") != std::string::npos,
                          .kernel_locks_maps = counts_maps_as_locked_memory(types)};
    if (const auto denial = explain_denial(call, gather_denial_evidence(call))) {
        const std::string message =
            format("the kernel denied permission to {}: {}", what, denial->cause);
        const std::string hint = denial->remedy + " The command throttlescope limits needs no "
                                                  "tracing, and shows each limit and its counters.";
        if (opens_kprobe)
            throw KprobeRefused(Denied(message, hint, denial->missing), denial->cause);
        throw Denied(message, hint, denial->missing);
    }
    if (call.verifier_objected && reason == EACCES)
        throw Unsupported("the kernel's verifier rejected the probes",
                          "This is a bug in throttlescope. Please report it, with the output of "
                          "THROTTLESCOPE_DEBUG=1 throttlescope doctor.");
    constexpr int kernel_enotsupp = 524;
    const std::string message =
        with_reason("cannot " + what, reason == kernel_enotsupp ? ENOTSUP : reason);
    const std::string hint =
        "Tracing needs Linux 5.10 or later with CONFIG_BPF_EVENTS, and either fentry "
        "(CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS) or CONFIG_KPROBE_EVENTS. Set "
        "THROTTLESCOPE_DEBUG=1 to see the messages of libbpf and the kernel.";
    if (opens_kprobe)
        throw KprobeRefused(Denied(message, hint), "the kernel " + message);
    throw Unsupported(message, hint);
}

} // namespace ts
