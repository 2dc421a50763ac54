// `plugin hold` runs in a tracer's pod for as long as the kubectl plugin is connected to that pod.
// docs/architecture.md describes how the plugin uses it.
#pragma once

#include "app/commands/report.hpp"

namespace ts {

// Prints "ready PID", and waits until standard input ends, or has been silent for too long.
ExitStatus run_wait();

// Checks that a report with these options can be made on this node, and then works like run_wait().
// If the pod lacks a privilege, it prints "lacks NAME" before it fails.
ExitStatus run_hold(const ReportOptions& options);

} // namespace ts
