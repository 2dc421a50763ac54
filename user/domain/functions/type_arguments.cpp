#include "domain/functions/type_arguments.hpp"

#include <cctype>

namespace ts {
namespace {

// Other brackets are a part of the name, as in `<T as Drop>::drop`, `Cart.<init>` and `operator<`.
bool opens_arguments(std::string_view before, std::string_view rest) {
    if (rest.starts_with("[go.shape."))
        return true;
    return rest.starts_with('<') && !before.empty() && !before.ends_with("operator") &&
           (std::isalnum(static_cast<unsigned char>(before.back())) != 0 || before.back() == '_');
}

// Returns the length up to the bracket that closes the first one, or all if none does.
std::size_t length_of_arguments(std::string_view text, char closing) {
    int depth = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == text.front())
            ++depth;
        else if (text[i] == closing && text[i - 1] != '-' && --depth == 0)
            return i + 1;
    }
    return text.size();
}

} // namespace

std::string without_type_arguments(std::string_view name) {
    std::string result;
    while (!name.empty()) {
        std::size_t length = 1;
        if (opens_arguments(result, name)) {
            const bool is_go = name.front() == '[';
            length = length_of_arguments(name, is_go ? ']' : '>');
            result += is_go ? "[…]" : "<…>";
        } else {
            result += name.front();
        }
        name.remove_prefix(length);
    }
    return result;
}

} // namespace ts
