// No file on the node holds a container's CPU request, so it is worked out from the weights.
#pragma once

#include "domain/k8s_resources.hpp"
#include "node/names/resolver.hpp"

namespace ts {

// Returns nothing if the cgroup is not a container of a pod, or if its weight cannot be read.
std::optional<Range> read_request(const Identity& container, const CpuMount& mount,
                                  NameResolver& resolver);

} // namespace ts
