// Taking named strings out of JSON that also holds secrets, and building nothing of the rest.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace ts {

// Is given each string, with the keys that lead to it. A list's item has its number for a key.
using StringHandler = std::function<void(const std::vector<std::string>& keys, const std::string&)>;

// False if the text is not whole, as when it is still being written.
bool for_each_string(std::string_view json, const StringHandler& handler);

} // namespace ts
