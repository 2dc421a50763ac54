// Reads the facts about the node that need no privilege.
#pragma once

#include "event.hpp"

#include <string_view>

namespace ts {

// Parses a CPU list in the kernel's format, such as "0-3,8".
std::vector<Cpu> parse_cpu_list(std::string_view list);

// Returns the CPUs in one state. `which` is "possible", "present" or "online".
std::vector<Cpu> list_cpus(std::string_view which, const std::string& root = {});

Duration bandwidth_slice(const std::string& root = {});
Duration tick_length();

// Returns the description of the node. The caller must fill in the kernel model and the hooks.
// The name comes from THROTTLESCOPE_NODE_NAME, from /etc/hostname under `host_root`, or from uname.
Host describe_host(const std::string& host_root = {});

} // namespace ts
