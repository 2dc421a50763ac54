#include "view/near_misses.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <set>

namespace ts {
namespace {

constexpr std::size_t most_listed = 5;

// The fewest edits that turn `typed` into some part of `name`.
std::size_t distance_to_part(std::string_view typed, std::string_view name) {
    std::vector<std::size_t> row(name.size() + 1);
    for (const char letter : typed) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t replaced = diagonal + (letter != name[i - 1] ? 1 : 0);
            diagonal = row[i];
            row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
        }
    }
    return std::ranges::min(row);
}

} // namespace

std::string unmet_text(const Wish& wish, const std::vector<Identity>& seen) {
    std::set<std::tuple<std::size_t, std::size_t, std::string>> ranked;
    for (const Identity& identity : seen) {
        const std::string& name = identity.path;
        ranked.emplace(distance_to_part(lower_case(wish.pattern), lower_case(name)), name.size(),
                       name);
    }
    std::vector<std::string> closest;
    for (const auto& [distance, length, name] : ranked) {
        if (closest.size() < most_listed && distance <= std::get<0>(*ranked.begin()) + 1)
            closest.push_back(printable(name));
    }
    return format("--cgroup {} matched nothing{}", quote(wish.pattern),
                  closest.empty() ? "" : "; the closest: " + join(closest, ", "));
}

} // namespace ts
