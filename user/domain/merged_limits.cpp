#include "domain/merged_limits.hpp"

#include "domain/cgroup_path.hpp"

#include <algorithm>

namespace ts {
namespace {

// No pod has this many, and the search is quadratic.
constexpr std::size_t largest_family = 64;

bool is_below(const Foldable& inner, const Foldable& outer) {
    return inner.id != outer.id && inner.limit.quota &&
           inner.identity->path != outer.identity->path &&
           is_within(inner.identity->path, outer.identity->path);
}

const Foldable* only_child(const Foldable& outer, const std::vector<Foldable>& family) {
    const Foldable* top = nullptr;
    for (const Foldable& other : family) {
        if (is_below(other, outer) && (top == nullptr || is_below(*top, other)))
            top = &other;
    }
    const bool has_all =
        top != nullptr && std::ranges::none_of(family, [&](const Foldable& other) {
            return is_below(other, outer) && &other != top && !is_below(other, *top);
        });
    return has_all ? top : nullptr;
}

const Foldable* twin_of(const Foldable& outer, const std::vector<Foldable>& family) {
    const Foldable* child = outer.limit.quota ? only_child(outer, family) : nullptr;
    if (child == nullptr || child->limit != outer.limit ||
        child->identity->label("container_id").empty())
        return nullptr;
    const bool is_pod = outer.identity->label("container_id").empty();
    return is_pod || child->identity->path == outer.identity->path + "/container" ? child : nullptr;
}

} // namespace

std::string_view family_of(const Identity& identity) {
    return identity.label("pod_uid").empty() ? identity.label("container_id")
                                             : identity.label("pod_uid");
}

bool has_limit_below(const Foldable& group, const std::vector<Foldable>& family) {
    return family.size() > largest_family ||
           std::ranges::any_of(family,
                               [&](const Foldable& other) { return is_below(other, group); });
}

std::map<GroupId, GroupId> folds_among(const std::vector<Foldable>& family) {
    std::map<GroupId, GroupId> folds;
    if (family.size() > largest_family)
        return folds;
    for (const Foldable& outer : family) {
        for (const Foldable* twin = twin_of(outer, family); twin != nullptr;
             twin = twin_of(*twin, family))
            folds[outer.id] = twin->id;
    }
    return folds;
}

} // namespace ts
