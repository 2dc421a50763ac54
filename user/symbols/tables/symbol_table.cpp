#include "symbols/tables/symbol_table.hpp"

#include <algorithm>

namespace ts::symbols {
namespace {

constexpr std::ptrdiff_t max_names_of_function = 8;
// A function with no size is often the last one before a gap, so it is not trusted any further.
constexpr std::uint64_t max_unknown_size = 64U << 10U;

bool comes_first(const Symbol& one, const Symbol& other) {
    return one.address != other.address ? one.address < other.address : one.size < other.size;
}

} // namespace

void SymbolTable::reserve(std::uint64_t count) {
    symbols_.reserve(std::min<std::uint64_t>(count, max_symbols));
}

void SymbolTable::sort() {
    const auto order = [](const Symbol& one, const Symbol& other) {
        return comes_first(one, other);
    };
    if (!std::is_sorted(symbols_.begin(), symbols_.end(), order))
        std::sort(symbols_.begin(), symbols_.end(), order);
}

std::span<const Symbol> SymbolTable::find(std::uint64_t address) const {
    const auto end = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
    if (end == symbols_.begin())
        return {};
    const Symbol& last = *(end - 1);
    if (address - last.address >= (last.size != 0 ? last.size : max_unknown_size))
        return {};
    auto first = end - 1;
    while (first != symbols_.begin() && end - first < max_names_of_function &&
           !comes_first(*(first - 1), last))
        --first;
    return {first, end};
}

} // namespace ts::symbols
