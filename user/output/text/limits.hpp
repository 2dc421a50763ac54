// The text of `limits`.
#pragma once

#include "domain/limit_tree.hpp"

namespace ts {

std::string limits_text(const LimitTree& tree);

// Returns the values that the kubelet and the container runtime would write for a container.
std::string conversion_text(const ContainerResources& resources);

} // namespace ts
