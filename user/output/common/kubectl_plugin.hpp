// Output that the kubectl plugin shows must name only commands that its user can run.
#pragma once

#include <cstdlib>

namespace ts {

// The plugin sets this variable for each command that it runs in a pod.
inline bool is_for_kubectl_plugin() {
    return std::getenv("THROTTLESCOPE_FOR_KUBECTL") != nullptr;
}

} // namespace ts
