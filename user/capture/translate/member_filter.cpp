// The translator's dealings with cgroups as homes of threads, rather than as groups.
#include "capture/translate/translator.hpp"

#include <utility>

namespace ts {

void Translator::hear_of(Node* member) {
    if (member != nullptr && !std::exchange(member->heard, true))
        members_heard_.push_back(member->id);
}

void Translator::on_switch(Node& member, const ts_task_record& record) {
    hear_of(&member);
    const event::Switched switched{threads_.thread_of(record), record.header.cpu,
                                   static_cast<SwitchKind>(record.header.flags)};
    for (const Node* node = &member; node != nullptr; node = node->parent) {
        if (node->group)
            tell(*node, switched);
    }
}

std::vector<GroupId> Translator::take_members_heard() {
    for (const GroupId id : members_heard_) {
        if (Node* member = tree_.find(id))
            member->heard = false;
    }
    return std::exchange(members_heard_, {});
}

std::vector<GroupId> Translator::groups_over(GroupId member) {
    std::vector<GroupId> groups;
    for (const Node* node = tree_.find(member); node != nullptr; node = node->parent) {
        if (node->group)
            groups.push_back(node->id);
    }
    return groups;
}

void Translator::mute(const std::vector<GroupId>& members) {
    bool any = false;
    for (const GroupId id : members) {
        if (Node* member = tree_.find(id))
            any = !std::exchange(member->muted, true) || any;
    }
    if (any)
        accounts_.forget_threads_of_muted();
}

void Translator::unmute_all() {
    for (auto& [id, node] : tree_.nodes()) {
        if (std::exchange(node.muted, false))
            node.unmuted = time_;
    }
}

std::vector<NamedCgroup> Translator::others() {
    std::vector<NamedCgroup> others;
    for (const auto& [id, node] : tree_.nodes()) {
        if (const auto identity = node.told_name ? identity_of(node) : std::nullopt)
            others.push_back({id, *identity});
    }
    std::ranges::sort(others, {}, &NamedCgroup::id);
    return others;
}

} // namespace ts
