// Turns a failure of libbpf or of the kernel into an error that says what to do.
#pragma once

#include "capture/loader/kernel_btf.hpp"
#include "node/denial.hpp"

namespace ts {

// The kernel does not support this way of attaching. Only after this error is another way tried.
class Unsupported : public Denied {
public:
    using Denied::Denied;
};

// A kprobe could not be attached. The probes may still work without any.
class KprobeRefused : public Denied {
public:
    KprobeRefused(const Denied& denied, std::string cause)
        : Denied(denied), cause_(std::move(cause)) {}

    [[nodiscard]] const std::string& cause() const { return cause_; }

private:
    std::string cause_;
};

// Keeps libbpf's messages from now on, to explain a failure. It forgets the earlier ones.
void start_libbpf_log();

bool counts_maps_as_locked_memory(const KernelTypes& types);

// `what` is the step that failed, such as "load the probes".
[[noreturn]] void fail(const KernelTypes& types, const std::string& what, int reason,
                       bool opens_kprobe = false);

} // namespace ts
