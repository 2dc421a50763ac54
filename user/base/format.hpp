// This wraps fmt, so that its implementation is compiled once and not in every file.
#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

namespace ts {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

// `format` is an object, because a call of a function with a std::string would also find
// std::format, and be ambiguous.
struct Formatter {
    template <typename... Arguments>
    std::string operator()(fmt::format_string<Arguments...> pattern,
                           Arguments&&... arguments) const {
        return format_arguments(pattern, fmt::make_format_args(arguments...));
    }
};
inline constexpr Formatter format;

std::string join(const std::vector<std::string>& parts, std::string_view separator);

} // namespace ts
