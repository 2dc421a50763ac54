#include "node/process/elf_file.hpp"

#include <unistd.h>

namespace ts {
namespace {

constexpr GElf_Half max_headers = 256;
constexpr GElf_Xword max_section_name_bytes = 16U << 10U;

} // namespace

ElfFile::ElfFile(const Fd& file) : file_(file), header_bytes_(read(0, sizeof(Elf64_Ehdr))) {
    [[maybe_unused]] static const unsigned initialised = elf_version(EV_CURRENT);
    elf_.reset(elf_memory(header_bytes_.data(), header_bytes_.size()));
    GElf_Ehdr header{};
    if (gelf_getclass(elf_.get()) != ELFCLASS64 || gelf_getehdr(elf_.get(), &header) == nullptr ||
        header.e_ident[EI_DATA] != ELFDATA2LSB)
        return;
    segments_ =
        read_table<GElf_Phdr>(ELF_T_PHDR, header.e_phoff, std::min(header.e_phnum, max_headers));
    auto sections =
        read_table<GElf_Shdr>(ELF_T_SHDR, header.e_shoff, std::min(header.e_shnum, max_headers));
    if (segments_.empty() || header.e_shstrndx >= sections.size())
        return;
    const GElf_Shdr& names = sections[header.e_shstrndx];
    section_names_ = read(names.sh_offset, std::min(names.sh_size, max_section_name_bytes));
    sections_ = std::move(sections);
}

std::string ElfFile::read(std::uint64_t offset, std::uint64_t size) const {
    std::string bytes(std::min<std::uint64_t>(size, max_read_bytes), '\0');
    const ssize_t length =
        pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    bytes.resize(length < 0 ? 0 : static_cast<std::size_t>(length));
    return bytes;
}

std::string ElfFile::read_text(std::uint64_t offset, std::size_t max_bytes) const {
    const std::string bytes = read(offset, max_bytes);
    return bytes.substr(0, bytes.find('\0'));
}

bool ElfFile::translate(Elf_Type type, std::string& bytes, void* entries, std::size_t size) const {
    const Elf_Data source{bytes.data(), type, EV_CURRENT, size, 0, 0};
    Elf_Data target{entries, type, EV_CURRENT, size, 0, 0};
    return size > 0 && gelf_xlatetom(elf_.get(), &target, &source, ELFDATA2LSB) != nullptr;
}

std::optional<std::uint64_t> ElfFile::offset_of(std::uint64_t address) const {
    for (const GElf_Phdr& segment : segments_) {
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return segment.p_offset + (address - segment.p_vaddr);
    }
    return std::nullopt;
}

std::optional<std::uint64_t> ElfFile::address_of(std::uint64_t offset) const {
    for (const GElf_Phdr& segment : segments_) {
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return segment.p_vaddr + (offset - segment.p_offset);
    }
    return std::nullopt;
}

const GElf_Shdr* ElfFile::section(std::string_view name) const {
    for (const GElf_Shdr& one : sections_) {
        if (one.sh_name < section_names_.size() && &section_names_[one.sh_name] == name)
            return &one;
    }
    return nullptr;
}

} // namespace ts
