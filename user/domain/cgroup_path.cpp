#include "domain/cgroup_path.hpp"

#include <algorithm>
#include <charconv>

namespace ts {

bool is_unit(std::string_view component) {
    constexpr std::string_view kinds[] = {".service", ".scope", ".slice",
                                          ".socket",  ".mount", ".swap"};
    return std::ranges::any_of(kinds,
                               [&](std::string_view kind) { return component.ends_with(kind); });
}

std::string unescape_unit(std::string_view unit) {
    std::string text;
    while (!unit.empty()) {
        unsigned char byte = 0;
        const bool escaped = unit.size() >= 4 && unit.starts_with("\\x") &&
                             std::from_chars(&unit[2], &unit[2] + 2, byte, 16).ptr == &unit[2] + 2;
        text += escaped ? static_cast<char>(byte) : unit.front();
        unit.remove_prefix(escaped ? 4 : 1);
    }
    return text;
}

} // namespace ts
