// Shortens the name of a C++, Rust or Go function, most of which can be type arguments.
#pragma once

#include <string>
#include <string_view>

namespace ts {

// Turns `Cache<std::string, int>::rebuild` into `Cache<…>::rebuild`, and `sort[go.shape.int]` into
// `sort[…]`.
std::string without_type_arguments(std::string_view name);

} // namespace ts
