// Facts about the node that need no privilege.
#pragma once

#include "event.hpp"

#include <string_view>

namespace ts {

// A kernel list such as "0-3,8".
std::vector<Cpu> parse_cpu_list(std::string_view list);

// `which` is "possible", "present" or "online".
std::vector<Cpu> cpus_that_are(std::string_view which, const std::string& root = {});

Duration bandwidth_slice(const std::string& root = {});

// Leaves the model and the hooks to the caller.
Host describe_host(const std::string& host_root = {});

// The likeliest reason why the kernel denies tracing to this process, and its remedy.
struct Denial {
    std::string cause;
    std::string remedy;
};
Denial explain_denial(const std::string& root = {});

} // namespace ts
