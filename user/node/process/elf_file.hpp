// Reads parts of an untrusted ELF file, and has libelf validate and decode them.
//
// libelf never gets the descriptor. elf_begin() allocates memory for every section that the header
// claims, and a sparse file can claim billions. Checking the header first would not be enough,
// because the file can change before libelf reads it again. The file is not mapped either, because
// reading a mapping raises SIGBUS if the file has shrunk.
#pragma once

#include "base/file.hpp"
#include "base/owned.hpp"

#include <gelf.h>

#include <algorithm>

namespace ts {

class ElfFile {
public:
    static constexpr std::size_t max_read_bytes = 1U << 20U;

    explicit ElfFile(const Fd& file);
    ElfFile(const ElfFile&) = delete;
    ElfFile& operator=(const ElfFile&) = delete;
    ~ElfFile() = default;

    // These return less if the file ends first, or if they would read more than max_read_bytes.
    [[nodiscard]] std::string read(std::uint64_t offset, std::uint64_t size) const;
    template <typename Entry>
    [[nodiscard]] std::vector<Entry> read_table(Elf_Type type, std::uint64_t offset,
                                                std::uint64_t count) const {
        std::string bytes = read(offset, std::min(count, max_read_bytes) * sizeof(Entry));
        std::vector<Entry> entries(bytes.size() / sizeof(Entry));
        entries.resize(translate(type, bytes, entries.data(), entries.size() * sizeof(Entry))
                           ? entries.size()
                           : 0);
        return entries;
    }
    // Returns the text up to the next NUL byte.
    [[nodiscard]] std::string read_text(std::uint64_t offset, std::size_t max_bytes) const;

    // Visits the entries of a table of any size, without holding them all in memory.
    template <typename Entry, typename Visit>
    void for_each(Elf_Type type, std::uint64_t offset, std::uint64_t count, Visit visit) const {
        constexpr std::uint64_t step = 4096;
        for (std::uint64_t done = 0; done < count; done += step) {
            const auto entries = read_table<Entry>(type, offset + done * sizeof(Entry),
                                                   std::min(step, count - done));
            for (const Entry& entry : entries)
                visit(entry);
            if (entries.size() < step)
                return;
        }
    }

    // These convert between a virtual address and the place in the file where its byte is stored.
    [[nodiscard]] std::optional<std::uint64_t> offset_of(std::uint64_t address) const;
    [[nodiscard]] std::optional<std::uint64_t> address_of(std::uint64_t offset) const;

    // Only a 64-bit little-endian ELF file has segments. It has no sections if their table was
    // stripped.
    [[nodiscard]] const std::vector<GElf_Phdr>& segments() const { return segments_; }
    [[nodiscard]] const std::vector<GElf_Shdr>& sections() const { return sections_; }
    [[nodiscard]] const GElf_Shdr* section(std::string_view name) const;

private:
    bool translate(Elf_Type type, std::string& bytes, void* entries, std::size_t size) const;

    const Fd& file_;
    std::string header_bytes_; // elf_ points into these bytes.
    Owned<Elf, elf_end> elf_;
    std::vector<GElf_Phdr> segments_;
    std::vector<GElf_Shdr> sections_;
    std::string section_names_;
};

} // namespace ts
