// The `top` command shows every group on one screen, live or from a trace.
#pragma once

#include "app/options.hpp"

namespace ts {

ExitStatus run_top(const SourceOptions& options);

} // namespace ts
