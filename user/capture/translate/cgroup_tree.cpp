#include "capture/translate/cgroup_tree.hpp"

#include <cstring>

namespace ts {

CgroupNode& CgroupTree::find_or_add(GroupId id, Time time) {
    CgroupNode& node = nodes_[id];
    node.id = id;
    node.named_at = time;
    return node;
}

bool CgroupTree::set_name(const ts_name_record& record, Time time) {
    std::string name(record.name, strnlen(record.name, sizeof(record.name)));
    CgroupNode& node = find_or_add(record.header.cgroup_id, time);
    if (record.parent == 0) {
        name.clear();
    } else if (node.parent == nullptr) {
        // A cgroup's parent never changes.
        node.parent = &find_or_add(record.parent, time);
        ++node.parent->children;
    }
    const bool renamed = node.name && *node.name != name;
    version_ += node.name != name ? 1 : 0;
    node.name = std::move(name);
    return renamed;
}

void CgroupTree::erase(CgroupNode& node) {
    if (node.children > 0)
        return;
    if (node.parent != nullptr)
        --node.parent->children;
    ++version_;
    cache_.forget(node.id);
    nodes_.erase(GroupId(node.id));
}

std::optional<Identity> identity_of(const CgroupNode& node) {
    std::string path;
    for (const CgroupNode* step = &node; step != nullptr; step = step->parent) {
        if (!step->name)
            return std::nullopt;
        if (step->parent != nullptr)
            path.insert(0, "/" + *step->name);
    }
    if (path.empty())
        return Identity{"/", "/"};
    return Identity{path, path.substr(1)};
}

} // namespace ts
