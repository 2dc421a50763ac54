// A SymbolTable finds the function at an address. It does not hold the names, because they are most
// of a large program's table and few of them are ever needed.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ts::symbols {

struct Symbol {
    std::uint64_t address = 0;
    std::uint32_t size = 0; // If this is 0, the function ends where the next one begins.
    std::uint32_t name = 0; // The table's owner uses this to find the name.
};

class SymbolTable {
public:
    // Further symbols are ignored. A full table takes 32 MiB.
    static constexpr std::size_t max_symbols = 1U << 21U;

    // The memory is used only as it is filled, so `count` may be much too high.
    void reserve(std::uint64_t count);
    void add(const Symbol& symbol) {
        if (symbols_.size() < max_symbols)
            symbols_.push_back(symbol);
    }
    // Call this after the last add().
    void sort();

    // Returns the function that contains the address. It can have several names.
    [[nodiscard]] std::span<const Symbol> find(std::uint64_t address) const;
    [[nodiscard]] std::size_t size() const { return symbols_.size(); }

private:
    std::vector<Symbol> symbols_;
};

} // namespace ts::symbols
