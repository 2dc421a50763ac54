#include "app/caveat_notices.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "domain/caveats.hpp"

namespace ts {

void warn_of_caveats(const std::vector<std::string>& caveats) {
    static std::vector<std::string> printed;
    std::size_t next = printed.size();
    add_caveats(printed, caveats);
    for (; next < printed.size(); ++next)
        warn("caveat: " + printable(printed[next]));
}

} // namespace ts
