// What the Go linker leaves in a binary. The file is untrusted, and is read within bounds.
#pragma once

#include "base/file.hpp"
#include "domain/runtime_rules.hpp"

namespace ts {

// Nothing unless it is a 64-bit ELF file from Go 1.13 or later.
std::optional<GoBuild> read_go_build(const Fd& binary);

} // namespace ts
