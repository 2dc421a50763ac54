#include "symbols/process/mappings.hpp"

#include "base/text.hpp"
#include "node/runtimes/process_files.hpp"

#include <algorithm>
#include <utility>

namespace ts::symbols {
namespace {

// A real process has a few hundred. Each one costs memory for as long as the process lives.
constexpr std::size_t max_mappings = 8192;
constexpr std::size_t max_path_bytes = 1U << 20U;

std::string_view take_word(std::string_view& line, char separator = ' ') {
    const std::string_view word = line.substr(0, line.find(separator));
    line.remove_prefix(std::min(word.size() + 1, line.size()));
    return word;
}

std::uint64_t number_in(std::string_view word, int base) {
    std::uint64_t number = 0;
    std::from_chars(word.data(), word.data() + word.size(), number, base);
    return number;
}

} // namespace

std::vector<Mapping> parse_code_mappings(std::string_view maps) {
    std::vector<Mapping> mappings;
    std::size_t path_bytes = 0;
    while (!maps.empty() && mappings.size() < max_mappings && path_bytes < max_path_bytes) {
        std::string_view line = take_word(maps, '\n');
        Mapping mapping;
        mapping.start = number_in(take_word(line, '-'), 16);
        mapping.end = number_in(take_word(line), 16);
        // The kernel can list a mapping twice if the process changes it meanwhile.
        if (take_word(line).find('x') == std::string_view::npos || mapping.end <= mapping.start ||
            (!mappings.empty() && mapping.start < mappings.back().end))
            continue;
        mapping.offset = number_in(take_word(line), 16);
        take_word(line); // This is the device.
        mapping.inode = number_in(take_word(line), 10);
        mapping.path = line.substr(std::min(line.find_first_not_of(' '), line.size()));
        path_bytes += mapping.path.size();
        mappings.push_back(std::move(mapping));
    }
    return mappings;
}

Language language_of(const std::vector<Mapping>& mappings) {
    for (const Mapping& mapping : mappings) {
        const std::string path = process_file(mapping.path, {}).path;
        const std::string_view name = base_name(path);
        if (name == "libjvm.so")
            return Language::java;
        if (name == "libcoreclr.so")
            return Language::dotnet;
        if (name == "node" || name == "nodejs" || name.starts_with("libnode.so"))
            return Language::node;
        if (name == "python" || name.starts_with("python3") || name.starts_with("libpython3"))
            return Language::python;
    }
    return Language::native;
}

} // namespace ts::symbols
