#include "serve/http/gzip.hpp"

#include "base/text.hpp"

namespace ts {

bool accepts_gzip(std::string_view header) {
    const std::string lower = lower_case(header);
    for (const std::string_view choice : split(lower, ',')) {
        const std::size_t semicolon = choice.find(';');
        if (trim(choice.substr(0, semicolon)) == "gzip")
            return semicolon == std::string_view::npos ||
                   choice.find_first_of("123456789", semicolon) != std::string_view::npos;
    }
    return false;
}

} // namespace ts
