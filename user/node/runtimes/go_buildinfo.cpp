#include "node/runtimes/go_buildinfo.hpp"

#include "base/text.hpp"
#include "node/process/elf_file.hpp"

namespace ts {
namespace {

// The build information starts with a header: a marker, the size of a pointer, flags, and two
// pointers.
constexpr std::string_view build_marker = "\xff Go buildinf:";
constexpr std::size_t build_header_bytes = 32;
constexpr std::size_t flags_offset = 15;
constexpr std::size_t version_pointer_offset = 16;
constexpr std::size_t modules_pointer_offset = 24;
constexpr unsigned inline_strings_flag = 2;

constexpr std::size_t search_step_bytes = 64U << 10U;
constexpr std::size_t max_search_steps = 2048;

// Returns the offset of the build information in the file.
std::optional<std::uint64_t> find_build_info(const ElfFile& elf) {
    if (const GElf_Shdr* section = elf.section(".go.buildinfo"))
        return section->sh_offset;
    if (!elf.sections().empty())
        return std::nullopt;
    // The section table was stripped. Go's linker puts the build information at the start of the
    // writable data. The system's linker, which cgo uses, can put megabytes of other data first.
    std::size_t steps = 0;
    for (const GElf_Phdr& segment : elf.segments()) {
        if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0)
            continue;
        for (std::uint64_t done = 0; done <= segment.p_filesz && steps++ < max_search_steps;
             done += search_step_bytes) {
            const std::uint64_t offset = segment.p_offset + done;
            const std::string bytes = elf.read(offset, search_step_bytes + build_marker.size());
            if (const std::size_t found = bytes.find(build_marker); found != std::string::npos)
                return offset + found;
            if (bytes.size() < search_step_bytes)
                break;
        }
    }
    return std::nullopt;
}

// Since Go 1.18, the strings follow the header, each after its length as a varint.
std::string read_inline_string(const ElfFile& elf, std::uint64_t& offset) {
    std::uint64_t length = 0;
    unsigned shift = 0;
    for (const char byte : elf.read(offset, 5)) {
        length |= std::uint64_t{static_cast<unsigned char>(byte) & 0x7fU} << shift;
        shift += 7;
        ++offset;
        if ((static_cast<unsigned char>(byte) & 0x80U) == 0)
            break;
    }
    offset += length;
    return elf.read(offset - length, length);
}

// Before Go 1.18, the header has a pointer to each string's address and length.
std::string read_indirect_string(const ElfFile& elf, std::uint64_t pointer_offset) {
    const auto pointer = elf.read_table<GElf_Addr>(ELF_T_ADDR, pointer_offset, 1);
    const auto descriptor = pointer.empty() ? std::nullopt : elf.offset_of(pointer[0]);
    if (!descriptor)
        return {};
    const auto words = elf.read_table<GElf_Xword>(ELF_T_XWORD, *descriptor, 2);
    const auto text = words.size() == 2 ? elf.offset_of(words[0]) : std::nullopt;
    return text ? elf.read(*text, words[1]) : "";
}

} // namespace

std::optional<GoBuild> read_go_build(const Fd& binary) {
    const ElfFile elf(binary);
    const auto start = find_build_info(elf);
    if (!start)
        return std::nullopt;
    const std::string header = elf.read(*start, build_header_bytes);
    if (header.size() < build_header_bytes || !header.starts_with(build_marker))
        return std::nullopt;
    const bool is_inline =
        (static_cast<unsigned char>(header[flags_offset]) & inline_strings_flag) != 0;
    std::uint64_t offset = *start + build_header_bytes;
    const std::string version = is_inline
                                    ? read_inline_string(elf, offset)
                                    : read_indirect_string(elf, *start + version_pointer_offset);
    const std::string modules = is_inline
                                    ? read_inline_string(elf, offset)
                                    : read_indirect_string(elf, *start + modules_pointer_offset);

    GoBuild build;
    // The text looks like "go1.25.3 X:boringcrypto" or "devel go1.26-abcdef ...".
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
