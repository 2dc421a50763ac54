// Parses /proc/PID/maps, which says where each file is in a process's memory.
#pragma once

#include "event.hpp"

namespace ts::symbols {

struct Mapping {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint64_t offset = 0; // This is the place in the file that `start` shows.
    std::uint64_t inode = 0;
    std::string path = {}; // It can also be empty, or a label such as [vdso].
    bool operator==(const Mapping&) const = default;
};

// Returns the mappings that can hold code, in the order of their addresses.
std::vector<Mapping> parse_code_mappings(std::string_view maps);

// Returns the language runtime that these files belong to. Go is known only by its table.
Language language_of(const std::vector<Mapping>& mappings);

} // namespace ts::symbols
