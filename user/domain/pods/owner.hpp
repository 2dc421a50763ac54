// These functions work out from a pod's name which Kubernetes object made it.
#pragma once

#include "event.hpp"

namespace ts {

// Kubernetes allows only a few characters, so such a name is also safe in JSON, YAML and a shell.
bool is_kubernetes_name(std::string_view name);

// Returns "Deployment", "StatefulSet" or "CronJob", or nothing if the pod's name does not show the
// kind. A DaemonSet's pods and a Job's pods have names of the same form.
std::string_view owner_kind_of(const Identity& identity);

} // namespace ts
