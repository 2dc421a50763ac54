// A Selection says which groups the user asked for.
#pragma once

#include "event.hpp"

namespace ts {

// Each part of a Selector is a name or a glob. All the parts that are given must match.
struct Selector {
    std::string cgroup;
    std::string unit = {};
    std::string k8s_namespace = {};
    std::string pod = {};
    std::string container = {};

    // Returns whether the cgroup is the selected one, or is below it.
    [[nodiscard]] bool matches(const Identity& identity) const;
    // Returns whether everything that this can match is below `path`, even if nothing has matched
    // yet.
    [[nodiscard]] bool is_descendant_of(std::string_view path) const;
    // Returns whether this can match more than one fixed cgroup and its descendants.
    [[nodiscard]] bool is_pattern() const;
    bool operator==(const Selector&) const = default;
};

struct Selection {
    std::vector<Selector> selectors; // If there are none, every group is selected.
    // If this is true, the groups above a match are selected too, because their limits also
    // throttle it.
    bool with_ancestors = true;

    [[nodiscard]] bool matches(const Identity& identity) const;
};

} // namespace ts
