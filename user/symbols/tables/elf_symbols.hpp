// Finds the names of functions in the symbol table of an ELF file.
#pragma once

#include "node/process/elf_file.hpp"
#include "symbols/tables/symbol_table.hpp"

namespace ts::symbols {

class ElfSymbols {
public:
    // It uses the full table. A stripped file has only the table of the functions that it exports.
    explicit ElfSymbols(const ElfFile& elf);

    // Returns the name as it is stored, or an empty text.
    [[nodiscard]] std::string name_at(std::uint64_t address) const;
    [[nodiscard]] std::size_t size() const { return table_.size(); }

private:
    const ElfFile& elf_;
    SymbolTable table_;
    std::uint64_t names_offset_ = 0;
};

// Returns where a package of debug symbols would put the full table of a stripped file. It is empty
// if the file has its full table, or has no build id.
std::string debug_file_path(const ElfFile& elf);

} // namespace ts::symbols
