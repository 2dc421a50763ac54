#include "base/version.hpp"

namespace ts {

std::string_view version() {
    return THROTTLESCOPE_VERSION;
}

} // namespace ts
