#include "symbols/tables/go_symbols.hpp"

#include "event.hpp"

#include <array>

namespace ts::symbols {
namespace {

// The table begins with a byte for its layout, these five bytes, the size of an instruction and the
// size of a pointer. Words of eight bytes follow, and the first is the number of functions.
constexpr std::string_view header_marker("\xff\xff\xff\0\0", 5);

struct Layout {
    unsigned char magic;
    bool has_relative_addresses;
    // These are the indexes of the header's words that say where the names and the list of
    // functions begin. The oldest layout has neither word.
    std::size_t names_word;
    std::size_t functions_word;
};

constexpr Layout layouts[] = {
    {0xfb, false, 0, 0}, // Go 1.2
    {0xfa, false, 3, 7}, // Go 1.16
    {0xf0, true, 4, 8},  // Go 1.18
    {0xf1, true, 4, 8},  // Go 1.20
};
constexpr std::size_t header_words = 9;
constexpr std::size_t text_start_word = 3;
// The runtime's `moduledata` begins with pointers to the table and to its names. This word of it
// says where the code begins.
constexpr std::uint64_t module_text_word = 22;

constexpr std::uint64_t max_search_bytes = 256U << 20U;
constexpr std::uint64_t max_relocations = 1U << 22U;
constexpr std::uint64_t max_matches = 1U << 22U;
constexpr int max_candidates = 4;

// Visits the pointers that the loader fills in, with their addresses. Some linkers leave them 0 in
// a position-independent file.
template <typename Visit> void for_each_relocation(const ElfFile& elf, Visit visit) {
    std::uint64_t left = max_relocations;
    for (const GElf_Shdr& section : elf.sections()) {
        const std::uint64_t count =
            section.sh_type == SHT_RELA ? std::min(section.sh_size / sizeof(GElf_Rela), left) : 0;
        left -= count;
        elf.for_each<GElf_Rela>(ELF_T_RELA, section.sh_offset, count, [&](const GElf_Rela& one) {
            if (one.r_info == R_X86_64_RELATIVE || one.r_info == R_AARCH64_RELATIVE)
                visit(one.r_offset, static_cast<std::uint64_t>(one.r_addend));
        });
    }
}

std::uint64_t pointer_at(const ElfFile& elf, std::uint64_t address) {
    const auto offset = elf.offset_of(address);
    const auto stored = elf.read_table<GElf_Addr>(ELF_T_ADDR, offset.value_or(0), offset ? 1 : 0);
    std::uint64_t pointer = stored.empty() ? 0 : stored[0];
    if (pointer == 0) {
        for_each_relocation(elf, [&](std::uint64_t place, std::uint64_t value) {
            pointer = place == address ? value : pointer;
        });
    }
    return pointer;
}

// Calls `is_wanted` with each place where the file's data has these bytes, until it returns true.
template <typename Test>
void search_data(const ElfFile& elf, std::string_view bytes, Test is_wanted) {
    constexpr std::uint64_t step = ElfFile::max_read_bytes / 2;
    std::uint64_t steps_left = max_search_bytes / step;
    // The data comes after the code, with which it can share a segment.
    for (auto segment = elf.segments().rbegin(); segment != elf.segments().rend(); ++segment) {
        const std::uint64_t size = segment->p_type == PT_LOAD ? segment->p_filesz : 0;
        for (std::uint64_t done = 0; done < size && steps_left > 0; done += step, --steps_left) {
            const std::uint64_t offset = segment->p_offset + done;
            const std::string block =
                elf.read(offset, std::min(step, size - done) + 2 * bytes.size());
            for (std::size_t found = block.find(bytes); found != std::string::npos;
                 found = block.find(bytes, found + 1)) {
                if (is_wanted(offset + found, std::string_view(block).substr(found)))
                    return;
            }
        }
    }
}

// From Go 1.26 on, the header does not say where the code begins. It is not always at the start of
// the section .text, because the system's linker puts C code first.
std::uint64_t text_start_in_module(const ElfFile& elf, std::uint64_t table, std::uint64_t names) {
    std::uint64_t module = 0;
    if (const GElf_Shdr* section = elf.section(".go.module")) {
        module = section->sh_addr;
    } else {
        const std::array<std::uint64_t, 2> pointers{table, names};
        search_data(elf, {reinterpret_cast<const char*>(pointers.data()), sizeof(pointers)},
                    [&](std::uint64_t offset, std::string_view /*bytes*/) {
                        module = elf.address_of(offset).value_or(0);
                        return true;
                    });
    }
    return module != 0 && pointer_at(elf, module) == table
               ? pointer_at(elf, module + module_text_word * sizeof(GElf_Addr))
               : 0;
}

// Returns the addresses in a list of functions, if the linker has left them to the loader.
std::vector<std::uint64_t> relocated_starts(const ElfFile& elf, std::uint64_t offset,
                                            std::uint64_t count) {
    constexpr std::uint64_t pair_bytes = 2 * sizeof(GElf_Addr);
    const auto list = elf.address_of(offset);
    if (!list || elf.read_table<GElf_Addr>(ELF_T_ADDR, offset, 1) != std::vector<GElf_Addr>{0})
        return {};
    std::vector<std::uint64_t> starts(count + 1);
    for_each_relocation(elf, [&](std::uint64_t place, std::uint64_t value) {
        if ((place - *list) % pair_bytes == 0 && (place - *list) / pair_bytes <= count)
            starts[(place - *list) / pair_bytes] = value;
    });
    return starts;
}

// The list has a pair for each function: its address, and the offset of its description. One more
// address ends the last function. `start_of` gets the index of each pair and its address.
template <typename Word, typename StartOf>
SymbolTable read_functions(const ElfFile& elf, Elf_Type type, std::uint64_t offset,
                           std::uint64_t count, StartOf start_of) {
    SymbolTable table;
    table.reserve(count);
    Symbol previous;
    std::size_t index = 0;
    bool is_sorted = true;
    elf.for_each<std::array<Word, 2>>(
        type, offset, count + 1, [&](const std::array<Word, 2>& pair) {
            const std::uint64_t start = start_of(index, pair[0]);
            is_sorted = is_sorted && previous.address <= start;
            previous.size = static_cast<std::uint32_t>(start - previous.address);
            if (index++ > 0 && previous.size > 0)
                table.add(previous);
            previous = {start, 0, static_cast<std::uint32_t>(pair[1])};
        });
    return is_sorted ? std::move(table) : SymbolTable();
}

} // namespace

GoSymbols::GoSymbols(const ElfFile& elf) : elf_(elf) {
    for (const char* name : {".gopclntab", ".data.rel.ro.gopclntab"}) {
        if (const GElf_Shdr* section = elf.section(name);
            section != nullptr && read_table_at(section->sh_offset))
            return;
    }
    // The search is slow, so it is only for a file that may be a Go program.
    if (!elf.sections().empty() && elf.section(".note.go.buildid") == nullptr &&
        elf.section(".go.buildinfo") == nullptr)
        return;
    int candidates = 0;
    std::uint64_t matches = 0;
    search_data(elf, header_marker, [&](std::uint64_t offset, std::string_view bytes) {
        const std::string_view sizes = bytes.substr(header_marker.size(), 2);
        if (offset % sizeof(GElf_Addr) != 1 || (sizes != "\x01\x08" && sizes != "\x04\x08"))
            return ++matches == max_matches;
        return read_table_at(offset - 1) || ++candidates == max_candidates;
    });
}

bool GoSymbols::read_table_at(std::uint64_t offset) {
    const auto header = elf_.read_table<GElf_Xword>(ELF_T_XWORD, offset, header_words);
    const auto address = elf_.address_of(offset);
    if (header.size() < header_words || !address ||
        elf_.read(offset + 1, header_marker.size()) != header_marker)
        return false;
    const auto* layout =
        std::ranges::find(layouts, static_cast<unsigned char>(header[0]), &Layout::magic);
    const std::uint64_t count = header[1];
    if (layout == std::end(layouts) || count > SymbolTable::max_symbols)
        return false;

    const bool is_oldest = layout->functions_word == 0;
    const std::uint64_t names = is_oldest ? 0 : header[layout->names_word];
    const std::uint64_t descriptions = offset + (is_oldest ? 0 : header[layout->functions_word]);
    const std::uint64_t functions = is_oldest ? offset + 2 * sizeof(GElf_Xword) : descriptions;
    names_offset_ = offset + names;
    // A description begins with the function's address, and then has the offset of its name.
    if (layout->has_relative_addresses) {
        std::uint64_t text = pointer_at(elf_, *address + text_start_word * sizeof(GElf_Addr));
        if (text == 0)
            text = text_start_in_module(elf_, *address, *address + names);
        if (text != 0)
            table_ = read_functions<GElf_Word>(
                elf_, ELF_T_WORD, functions, count,
                [&](std::size_t /*index*/, std::uint64_t start) { return text + start; });
        name_field_offset_ = descriptions + sizeof(GElf_Word);
    } else {
        const std::vector<std::uint64_t> starts = relocated_starts(elf_, functions, count);
        table_ = read_functions<GElf_Xword>(elf_, ELF_T_XWORD, functions, count,
                                            [&](std::size_t index, std::uint64_t start) {
                                                return starts.empty() ? start : starts[index];
                                            });
        name_field_offset_ = descriptions + sizeof(GElf_Xword);
    }
    return table_.size() > 0;
}

std::string GoSymbols::name_at(std::uint64_t address) const {
    const std::span<const Symbol> found = table_.find(address);
    if (found.empty())
        return {};
    const auto name = elf_.read_table<GElf_Word>(ELF_T_WORD, name_field_offset_ + found[0].name, 1);
    return name.empty() ? "" : elf_.read_text(names_offset_ + name[0], Stack::max_name_bytes);
}

} // namespace ts::symbols
