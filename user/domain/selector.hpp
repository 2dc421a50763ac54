// Which groups the user asked for.
#pragma once

#include "event.hpp"

namespace ts {

// One thing that was asked for. Each part is a name or a glob, and all that are given must match.
struct Selector {
    std::string cgroup;
    std::string unit = {};
    std::string k8s_namespace = {}; // the namespace
    std::string pod = {};
    std::string container = {};

    // What was asked for, or a cgroup below it.
    [[nodiscard]] bool matches(const Identity& identity) const;
    // Whether that cgroup is above all that this can match, even if nothing has yet.
    [[nodiscard]] bool is_descendant_of(std::string_view path) const;
    // Whether it can match more than one fixed cgroup and what is below that.
    [[nodiscard]] bool is_pattern() const;
    bool operator==(const Selector&) const = default;
};

struct Selection {
    std::vector<Selector> selectors; // with none, every group
    // And the groups above those that match, whose limits also hold them back.
    bool with_ancestors = true;

    [[nodiscard]] bool matches(const Identity& identity) const;
};

} // namespace ts
