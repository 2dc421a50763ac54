// `plugin relay` runs one command of throttlescope for the kubectl plugin, through `kubectl exec`.
// docs/architecture.md describes what it reads and writes.
#pragma once

#include "base/error.hpp"

#include <cstdint>
#include <vector>

namespace ts {

struct RelayOptions {
    int holder = 0; // The command is ended when this `plugin hold` process has exited.
    // These files come first on standard input. The command finds them in its working folder.
    std::vector<std::pair<std::string, std::uint64_t>> files;
    std::vector<std::pair<std::string, std::string>> environment;
    int columns = 0;          // If it is set, the command writes to a terminal of this width.
    bool interactive = false; // The command uses the terminal of the exec, so nothing is relayed.
    std::vector<std::string> arguments;
};

ExitStatus run_relay(const RelayOptions& options);

} // namespace ts
