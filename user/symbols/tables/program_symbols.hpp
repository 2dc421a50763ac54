// Names the code in one program or library, from all the tables that it has.
#pragma once

#include "event.hpp"
#include "node/rooted_fs.hpp"
#include "symbols/tables/demangle.hpp"
#include "symbols/tables/elf_symbols.hpp"
#include "symbols/tables/go_symbols.hpp"

#include <unordered_map>

namespace ts::symbols {

class ProgramSymbols {
public:
    // `name` is for the frames. A file of debug symbols is looked for under `root`.
    ProgramSymbols(const Fd& file, std::string name, const RootedFs& root);

    [[nodiscard]] bool is_go() const { return go_.size() > 0; }
    // Takes a place in the file. The frame has no function if no table has that place.
    std::shared_ptr<const Frame> frame_at(std::uint64_t offset, const Demangler& demangler);
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    std::string name_;
    ElfFile elf_;
    Fd debug_file_;
    ElfFile debug_elf_;
    GoSymbols go_;
    ElfSymbols symbols_;
    // The first map saves reading a name again. The second gives each function one frame.
    std::unordered_map<std::uint64_t, std::shared_ptr<const Frame>> by_offset_;
    std::unordered_map<std::string, std::shared_ptr<const Frame>> by_symbol_;
    std::size_t frame_bytes_ = 0;
};

} // namespace ts::symbols
