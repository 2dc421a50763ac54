#include "symbols/tables/elf_symbols.hpp"

#include "base/format.hpp"

#include <tuple>

namespace ts::symbols {
namespace {

// Variables and labels are in the table too, so more entries are read than are kept.
constexpr std::uint64_t max_entries = 4 * SymbolTable::max_symbols;
constexpr std::size_t max_stored_name_bytes = 4096;

const GElf_Shdr* section_of_type(const ElfFile& elf, GElf_Word type) {
    const auto found = std::ranges::find(elf.sections(), type, &GElf_Shdr::sh_type);
    return found != elf.sections().end() ? &*found : nullptr;
}

// Of malloc, __libc_malloc and __GI___libc_malloc, people know the first.
bool is_plainer(const std::string& one, const std::string& other) {
    return std::tuple(one.find_first_not_of('_'), one.size(), std::string_view(one)) <
           std::tuple(other.find_first_not_of('_'), other.size(), std::string_view(other));
}

} // namespace

ElfSymbols::ElfSymbols(const ElfFile& elf) : elf_(elf) {
    const GElf_Shdr* full = section_of_type(elf, SHT_SYMTAB);
    const GElf_Shdr* table = full != nullptr ? full : section_of_type(elf, SHT_DYNSYM);
    if (table == nullptr || table->sh_link >= elf.sections().size())
        return;
    const GElf_Shdr& names = elf.sections()[table->sh_link];
    names_offset_ = names.sh_offset;
    const std::uint64_t count = std::min(table->sh_size / sizeof(GElf_Sym), max_entries);
    table_.reserve(count);
    elf.for_each<GElf_Sym>(ELF_T_SYM, table->sh_offset, count, [&](const GElf_Sym& symbol) {
        const int type = GELF_ST_TYPE(symbol.st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_name >= names.sh_size ||
            symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= elf.sections().size())
            return;
        // Assembly code often has no size. In a stripped file, the next function is unknown.
        if (symbol.st_size == 0 && full == nullptr)
            return;
        const GElf_Shdr& section = elf.sections()[symbol.st_shndx];
        const std::uint64_t size = symbol.st_size != 0
                                       ? symbol.st_size
                                       : section.sh_addr + section.sh_size - symbol.st_value;
        table_.add({symbol.st_value,
                    static_cast<std::uint32_t>(std::min<std::uint64_t>(size, UINT32_MAX)),
                    symbol.st_name});
    });
    table_.sort();
}

std::string ElfSymbols::name_at(std::uint64_t address) const {
    std::string best;
    for (const Symbol& symbol : table_.find(address)) {
        std::string name = elf_.read_text(names_offset_ + symbol.name, max_stored_name_bytes);
        name.resize(std::min(name.size(), name.find('@'))); // A version can follow the name.
        if (is_plainer(name, best))
            best = std::move(name);
    }
    return best;
}

std::string debug_file_path(const ElfFile& elf) {
    // The id follows a header and the owner's name, which is "GNU".
    constexpr std::size_t id_offset = sizeof(GElf_Nhdr) + 4;
    constexpr GElf_Xword max_id_bytes = 64;
    const GElf_Shdr* note = elf.section(".note.gnu.build-id");
    if (note == nullptr || note->sh_size <= id_offset ||
        section_of_type(elf, SHT_SYMTAB) != nullptr)
        return {};
    std::string id;
    for (const char byte :
         elf.read(note->sh_offset + id_offset, std::min(note->sh_size - id_offset, max_id_bytes)))
        id += format("{:02x}{}", static_cast<unsigned char>(byte), id.empty() ? "/" : "");
    return format("/usr/lib/debug/.build-id/{}.debug", id);
}

} // namespace ts::symbols
