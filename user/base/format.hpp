// This wraps fmt, so that its implementation is compiled once and not in every file.
#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

namespace ts {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

template <typename... Arguments>
std::string format(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    return format_arguments(pattern, fmt::make_format_args(arguments...));
}

std::string join(const std::vector<std::string>& parts, std::string_view separator);

} // namespace ts
