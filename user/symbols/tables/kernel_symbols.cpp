#include "symbols/tables/kernel_symbols.hpp"

#include "base/owned.hpp"
#include "base/text.hpp"

#include <array>
#include <charconv>
#include <cstdio>
#include <map>

namespace ts::symbols {

KernelSymbols::KernelSymbols(const std::string& path) : names_(1, '\0') {
    // The text is several times as large as what is kept of it, so it is read a line at a time.
    const Owned<std::FILE, std::fclose> file(std::fopen(path.c_str(), "re"));
    std::array<char, 1024> buffer{};
    std::map<std::string, std::uint64_t> module_ends;
    constexpr std::uint64_t page_bytes = 4096;
    while (file && std::fgets(buffer.data(), buffer.size(), file.get()) != nullptr) {
        std::string_view line = buffer.data();
        std::uint64_t address = 0;
        line = std::from_chars(line.data(), line.data() + line.size(), address, 16).ptr;
        if (address == 0 || line.size() < 4 ||
            std::string_view("tTwW").find(line[1]) == std::string_view::npos)
            continue;
        const std::string_view name = line.substr(3, line.find_first_of("\t\n") - 3);
        // These mark the padding before each function.
        if (name.starts_with("__pfx_") || name.starts_with("__cfi_"))
            continue;
        const std::string_view owner = trim(line.substr(3 + name.size()));
        if (!owner.empty())
            module_ends[std::string(owner)] = std::max(module_ends[std::string(owner)], address);
        // A BPF program that is loaded later would get the name of the one before it.
        table_.add({address, 0, static_cast<std::uint32_t>(names_.size())});
        names_.append(owner == "[bpf]" ? owner : name.substr(0, Stack::max_name_bytes))
            .push_back('\0');
    }
    // So would a module. It begins on a page of its own, and there the name is empty again.
    module_ends.erase("[bpf]");
    for (const auto& [module, last] : module_ends)
        table_.add({(last | (page_bytes - 1)) + 1, 0, 0});
    table_.sort();
}

const std::shared_ptr<const Frame>& KernelSymbols::frame_at(std::uint64_t address) {
    // The start of a section has a symbol too, such as __entry_text_start.
    const auto rank = [&](std::uint32_t name) {
        const std::string_view text = &names_[name];
        return std::pair(text.find_first_not_of('_'), name);
    };
    std::uint32_t name = 0;
    for (const Symbol& symbol : table_.find(address))
        name = rank(symbol.name) < rank(name) ? symbol.name : name;
    std::shared_ptr<const Frame>& frame = frames_[name];
    if (!frame)
        frame = std::make_shared<Frame>(Frame{&names_[name], {}, FrameKind::kernel});
    return frame;
}

} // namespace ts::symbols
