#include "node/runtimes/go_buildinfo.hpp"

#include "base/text.hpp"

#include <elf.h>
#include <unistd.h>

#include <cstring>

namespace ts {
namespace {

constexpr std::string_view build_marker = "\xff Go buildinf:";
constexpr std::size_t header_bytes = 32;
constexpr std::size_t searched_bytes = 64U << 10U;
constexpr std::size_t longest_text = 1U << 20U;
constexpr std::size_t max_headers = 256;

// Zeros if there are too few bytes.
template <typename Plain> Plain as(std::string_view bytes) {
    Plain value{};
    if (bytes.size() >= sizeof(value))
        std::memcpy(&value, bytes.data(), sizeof(value));
    return value;
}

class Elf {
public:
    explicit Elf(const Fd& file) : file_(file), header_(as<Elf64_Ehdr>(at(0, sizeof(Elf64_Ehdr)))) {
        if (std::memcmp(header_.e_ident, ELFMAG, SELFMAG) == 0 &&
            header_.e_ident[EI_CLASS] == ELFCLASS64)
            segments_ = table<Elf64_Phdr>(header_.e_phoff, header_.e_phnum);
    }

    [[nodiscard]] std::string at(std::uint64_t offset, std::uint64_t size) const {
        std::string bytes(std::min<std::uint64_t>(size, longest_text), '\0');
        const ssize_t length =
            pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
        bytes.resize(length < 0 ? 0 : static_cast<std::size_t>(length));
        return bytes;
    }

    [[nodiscard]] std::string at_address(std::uint64_t address, std::uint64_t size) const {
        for (const Elf64_Phdr& segment : segments_) {
            if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
                return at(segment.p_offset + (address - segment.p_vaddr), size);
        }
        return {};
    }

    // Of the section. If the sections were stripped, it is near the start of the writable data.
    [[nodiscard]] std::optional<std::uint64_t> build_offset() const {
        const auto sections =
            table<Elf64_Shdr>(header_.e_shoff, segments_.empty() ? 0 : header_.e_shnum);
        if (header_.e_shstrndx < sections.size()) {
            const Elf64_Shdr& strings = sections[header_.e_shstrndx];
            const std::string names = at(strings.sh_offset, strings.sh_size);
            for (const Elf64_Shdr& section : sections) {
                if (section.sh_name < names.size() &&
                    std::string_view(&names[section.sh_name]) == ".go.buildinfo")
                    return section.sh_offset;
            }
            return std::nullopt;
        }
        for (const Elf64_Phdr& segment : segments_) {
            const bool is_data = segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0;
            const std::size_t found = is_data
                                          ? at(segment.p_offset, searched_bytes).find(build_marker)
                                          : std::string::npos;
            if (found != std::string::npos)
                return segment.p_offset + found;
        }
        return std::nullopt;
    }

private:
    template <typename Entry>
    [[nodiscard]] std::vector<Entry> table(std::uint64_t offset, std::size_t count) const {
        const std::string bytes = at(offset, std::min(count, max_headers) * sizeof(Entry));
        std::vector<Entry> entries;
        for (std::size_t next = 0; next + sizeof(Entry) <= bytes.size(); next += sizeof(Entry))
            entries.push_back(as<Entry>(std::string_view(bytes).substr(next)));
        return entries;
    }

    const Fd& file_;
    Elf64_Ehdr header_;
    std::vector<Elf64_Phdr> segments_;
};

// From 1.18 a string stands in place, after its length.
std::string take_inline(const Elf& elf, std::uint64_t& offset) {
    std::uint64_t length = 0;
    unsigned shift = 0;
    for (const char byte : elf.at(offset, 5)) {
        length |= std::uint64_t{static_cast<unsigned char>(byte) & 0x7fU} << shift;
        shift += 7;
        ++offset;
        if ((static_cast<unsigned char>(byte) & 0x80U) == 0)
            break;
    }
    offset += length;
    return elf.at(offset - length, length);
}

// Before that, the header points to a string's address and length.
std::string follow_pointer(const Elf& elf, std::string_view pointer) {
    struct GoString {
        std::uint64_t address;
        std::uint64_t length;
    };
    const auto text = as<GoString>(elf.at_address(as<std::uint64_t>(pointer), sizeof(GoString)));
    return elf.at_address(text.address, text.length);
}

} // namespace

std::optional<GoBuild> read_go_build(const Fd& binary) {
    const Elf elf(binary);
    const auto start = elf.build_offset();
    const std::string header = start ? elf.at(*start, header_bytes) : "";
    if (header.size() < header_bytes || !header.starts_with(build_marker))
        return std::nullopt;
    const bool in_place = (static_cast<unsigned char>(header[15]) & 2U) != 0;
    std::uint64_t offset = *start + header_bytes;
    const std::string version =
        in_place ? take_inline(elf, offset) : follow_pointer(elf, header.substr(16));
    const std::string modules =
        in_place ? take_inline(elf, offset) : follow_pointer(elf, header.substr(24));

    GoBuild build;
    // "go1.25.3 X:boringcrypto", or "devel go1.26-abcdef ..."
    if (const std::size_t go = version.find("go1"); go != std::string::npos)
        build.version =
            version.substr(go + 2, std::min<std::size_t>(version.find(' ', go) - go - 2, 32));
    constexpr std::string_view defaults = "build\tDefaultGODEBUG=";
    constexpr std::string_view library = "dep\tgo.uber.org/automaxprocs\tv";
    for (const std::string_view line : split(modules, '\n')) {
        if (line.starts_with(library))
            build.automaxprocs = line.substr(
                library.size(),
                std::min<std::size_t>(line.find('\t', library.size()) - library.size(), 64));
        if (line.starts_with(defaults))
            build.default_godebug = line.substr(defaults.size());
    }
    return build;
}

} // namespace ts
