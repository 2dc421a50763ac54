#include "app/selector_suggestions.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "domain/cgroup_path.hpp"

#include <algorithm>
#include <set>

namespace ts {
namespace {

constexpr std::size_t max_listed = 5;

// Returns the smallest number of edits that turn `typed` into some part of `name`.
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

// Returns what the user would type to select that cgroup with the narrowest part of the selector.
std::string spelling_for(const Selector& selector, const Identity& identity) {
    const bool in_pod = !identity.label("pod").empty();
    if (!selector.container.empty())
        return identity.label("container").empty() || identity.label("container") == "POD"
                   ? ""
                   : identity.name;
    if (!selector.pod.empty())
        return in_pod ? format("{}/{}", identity.label("namespace"), identity.label("pod")) : "";
    if (!selector.k8s_namespace.empty())
        return std::string(identity.label("namespace"));
    return selector.unit.empty() ? identity.path : unescape_unit(identity.label("unit"));
}

} // namespace

std::string unmatched_text(const Selector& selector, const std::vector<Identity>& seen) {
    std::vector<std::string> options;
    std::string_view typed;
    for (const auto& [option, value] : {std::pair("--cgroup", &selector.cgroup),
                                        {"--unit", &selector.unit},
                                        {"--namespace", &selector.k8s_namespace},
                                        {"--pod", &selector.pod},
                                        {"--container", &selector.container}}) {
        if (!value->empty())
            options.push_back(format("{} {}", option, quote(typed = *value)));
    }
    std::set<std::tuple<std::size_t, std::size_t, std::string>> ranked;
    for (const Identity& identity : seen) {
        if (const std::string name = spelling_for(selector, identity); !name.empty())
            ranked.emplace(distance_to_part(lower_case(typed), lower_case(name)), name.size(),
                           name);
    }
    std::vector<std::string> closest;
    for (const auto& [distance, length, name] : ranked) {
        if (closest.size() < max_listed && distance <= std::get<0>(*ranked.begin()) + 1)
            closest.push_back(printable(name));
    }
    return format("{} matched nothing{}", join(options, " "),
                  closest.empty() ? "; no cgroup has such a name"
                                  : "; the closest names are: " + join(closest, ", "));
}

std::vector<std::string> unmatched_texts(const std::vector<Selector>& selectors,
                                         const std::vector<Identity>& seen) {
    std::vector<std::string> texts;
    texts.reserve(selectors.size());
    for (const Selector& selector : selectors)
        texts.push_back(unmatched_text(selector, seen));
    return texts;
}

} // namespace ts
