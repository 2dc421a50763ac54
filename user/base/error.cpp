#include "base/error.hpp"

#include <system_error>

namespace ts {

std::string with_reason(const std::string& what, int error_number) {
    return what + ": " + std::generic_category().message(error_number);
}

} // namespace ts
