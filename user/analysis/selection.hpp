// Which groups the user asked for.
#pragma once

#include "event.hpp"

namespace ts {

// One --cgroup. The pattern is a name or a glob.
struct Wish {
    std::string pattern;

    // The cgroup itself, or one below it.
    [[nodiscard]] bool matches(const Identity& identity) const;
    // Whether that cgroup is above all that this can match, even if nothing has yet.
    [[nodiscard]] bool lies_under(std::string_view path) const;
};

struct Selection {
    std::vector<Wish> wishes; // with none, every group
    // And the groups above those that match, whose limits also hold them back.
    bool with_ancestors = true;
};

// systemd's names are full of backslashes, so those stand for themselves.
bool matches_glob(std::string_view pattern, std::string_view text);

} // namespace ts
