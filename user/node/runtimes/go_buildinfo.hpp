// What the Go linker leaves in a binary. The file is untrusted, and is read within bounds.
#pragma once

#include "base/file.hpp"

namespace ts {

struct GoBuild {
    std::string version;      // as "1.25.3"
    std::string automaxprocs; // its version, if it is linked in
    std::string default_godebug;
};

// Nothing unless it is a 64-bit ELF file from Go 1.13 or later.
std::optional<GoBuild> read_go_build(const Fd& binary);

} // namespace ts
