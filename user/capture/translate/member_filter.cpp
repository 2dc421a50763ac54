// This part of the translator tracks and mutes members. A member is the cgroup that a thread is
// directly in: a traced group, or one of its descendants.
#include "capture/translate/translator.hpp"

#include <utility>

namespace ts {

void Translator::mark_seen(CgroupNode* member) {
    if (member != nullptr && !std::exchange(member->seen, true))
        seen_members_.push_back(member->id);
}

void Translator::on_switch(CgroupNode& member, const ts_task_record& record) {
    mark_seen(&member);
    const event::Switched switched{threads_.thread_of(record), record.header.cpu,
                                   static_cast<SwitchKind>(record.header.flags)};
    for (const CgroupNode* node = &member; node != nullptr; node = node->parent) {
        if (node->group)
            emit(*node, switched);
    }
}

std::vector<GroupId> Translator::take_seen_members() {
    for (const GroupId id : seen_members_) {
        if (CgroupNode* member = tree_.find(id))
            member->seen = false;
    }
    return std::exchange(seen_members_, {});
}

std::vector<GroupId> Translator::groups_containing(GroupId member) {
    std::vector<GroupId> groups;
    for (const CgroupNode* node = tree_.find(member); node != nullptr; node = node->parent) {
        if (node->group)
            groups.push_back(node->id);
    }
    return groups;
}

void Translator::mute(const std::vector<GroupId>& members) {
    bool any = false;
    for (const GroupId id : members) {
        if (CgroupNode* member = tree_.find(id))
            any = !std::exchange(member->muted, true) || any;
    }
    if (any)
        accounting_.forget_threads_of_muted();
}

void Translator::unmute_all() {
    for (auto& [id, node] : tree_.nodes()) {
        if (std::exchange(node.muted, false))
            node.unmuted_at = time_;
    }
}

std::vector<NamedCgroup> Translator::named_cgroups() {
    std::vector<NamedCgroup> named_cgroups;
    for (const auto& [id, node] : tree_.nodes()) {
        if (const auto identity = node.name_emitted ? identity_of(node) : std::nullopt)
            named_cgroups.push_back({id, *identity});
    }
    std::ranges::sort(named_cgroups, {}, &NamedCgroup::id);
    return named_cgroups;
}

} // namespace ts
