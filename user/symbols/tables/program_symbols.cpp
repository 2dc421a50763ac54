#include "symbols/tables/program_symbols.hpp"

namespace ts::symbols {
namespace {

constexpr std::size_t max_offsets = 1U << 15U;
constexpr std::size_t bytes_of_offset = 64;
constexpr std::size_t max_frame_bytes = 8U << 20U;

Fd open_debug_file(const ElfFile& elf, const RootedFs& root) {
    const std::string path = debug_file_path(elf);
    return path.empty() ? Fd() : root.open_file(path);
}

} // namespace

ProgramSymbols::ProgramSymbols(const Fd& file, std::string name, const RootedFs& root)
    : name_(std::move(name)), elf_(file), debug_file_(open_debug_file(elf_, root)),
      debug_elf_(debug_file_), go_(elf_),
      symbols_(debug_elf_.section(".symtab") != nullptr ? debug_elf_ : elf_) {}

std::shared_ptr<const Frame> ProgramSymbols::frame_at(std::uint64_t offset,
                                                      const Demangler& demangler) {
    if (const auto found = by_offset_.find(offset); found != by_offset_.end())
        return found->second;
    if (by_offset_.size() >= max_offsets || frame_bytes_ >= max_frame_bytes)
        by_offset_.clear();
    if (frame_bytes_ >= max_frame_bytes) {
        by_symbol_.clear();
        frame_bytes_ = 0;
    }
    const auto address = elf_.address_of(offset);
    std::string symbol = address ? go_.name_at(*address) : "";
    if (address && symbol.empty())
        symbol = symbols_.name_at(*address);
    std::shared_ptr<const Frame>& frame = by_symbol_[symbol];
    if (!frame) {
        // .NET maps its own kinds of file, whose functions are in its perf map.
        const bool is_jit = elf_.segments().empty() && !elf_.read(0, SELFMAG).starts_with(ELFMAG);
        frame = std::make_shared<Frame>(Frame{demangler.demangle(symbol), name_,
                                              is_jit ? FrameKind::jit : FrameKind::compiled});
        frame_bytes_ += 2 * sizeof(Frame) + symbol.size() + frame->function.size() + name_.size();
    }
    return by_offset_[offset] = frame;
}

std::size_t ProgramSymbols::memory_bytes() const {
    return (go_.size() + symbols_.size()) * sizeof(Symbol) + by_offset_.size() * bytes_of_offset +
           frame_bytes_;
}

} // namespace ts::symbols
