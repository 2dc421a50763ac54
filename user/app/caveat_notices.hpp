// Some outputs, such as CSV and a gate's exit status, have no place for a caveat. So every command
// also prints the caveats on standard error.
#pragma once

#include <string>
#include <vector>

namespace ts {

// Prints each caveat that this process has not printed before.
void warn_of_caveats(const std::vector<std::string>& caveats);

} // namespace ts
