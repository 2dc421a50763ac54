// Reads the build information that the Go linker stores in a binary. A container controls the file,
// so the time and the memory that this takes are bounded, whatever the file contains.
#pragma once

#include "base/file.hpp"
#include "domain/runtime_rules.hpp"

namespace ts {

// Returns nothing unless the file is a 64-bit little-endian ELF file built by Go 1.13 or later.
std::optional<GoBuild> read_go_build(const Fd& binary);

} // namespace ts
