// Finds the names of the kernel's functions.
#pragma once

#include "event.hpp"
#include "symbols/tables/symbol_table.hpp"

#include <unordered_map>

namespace ts::symbols {

class KernelSymbols {
public:
    // Reads text in the format of /proc/kallsyms. Without CAP_SYSLOG, all its addresses are 0.
    explicit KernelSymbols(const std::string& path);

    [[nodiscard]] bool is_empty() const { return table_.size() == 0; }
    // The frame has no function if the address is unknown.
    const std::shared_ptr<const Frame>& frame_at(std::uint64_t address);

private:
    SymbolTable table_;
    std::string names_; // Each name ends with a NUL byte. The first one is empty.
    std::unordered_map<std::uint32_t, std::shared_ptr<const Frame>> frames_;
};

} // namespace ts::symbols
