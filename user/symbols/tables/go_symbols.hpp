// Finds the names of functions in a Go program's own table, the pclntab. Go needs that table for
// its stack traces, so stripping does not remove it.
#pragma once

#include "node/process/elf_file.hpp"
#include "symbols/tables/symbol_table.hpp"

namespace ts::symbols {

class GoSymbols {
public:
    // The table is empty unless the file was built by Go 1.2 or later.
    explicit GoSymbols(const ElfFile& elf);

    // Returns an empty text if the address is not in Go code.
    [[nodiscard]] std::string name_at(std::uint64_t address) const;
    [[nodiscard]] std::size_t size() const { return table_.size(); }

private:
    bool read_table_at(std::uint64_t offset);

    const ElfFile& elf_;
    SymbolTable table_; // A symbol's `name` is the offset of the function's description.
    // These are the places in the file where the first description refers to its name, and where
    // the names begin.
    std::uint64_t name_field_offset_ = 0;
    std::uint64_t names_offset_ = 0;
};

} // namespace ts::symbols
