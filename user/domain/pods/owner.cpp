#include "domain/pods/owner.hpp"

#include "base/text.hpp"

namespace ts {

bool is_kubernetes_name(std::string_view name) {
    return !name.empty() && !name.starts_with('-') &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") ==
               std::string_view::npos;
}

std::string_view owner_kind_of(const Identity& identity) {
    const std::string_view pod = identity.label("pod");
    const std::string_view workload = identity.label("workload");
    constexpr std::size_t max_name_length = 63; // A longer name has been truncated.
    if (!is_kubernetes_name(workload) || !pod.starts_with(workload) ||
        pod.size() >= max_name_length)
        return {};
    const auto suffixes = split(pod.substr(workload.size()), '-');
    const auto is_number = [](std::string_view text) {
        return text.find_first_not_of("0123456789") == std::string_view::npos;
    };
    if (suffixes.size() == 1 && is_number(suffixes[0]) && suffixes[0].size() < 5)
        return "StatefulSet";
    // A CronJob's time in minutes has eight digits, and a ReplicaSet's hash is rarely all digits.
    if (suffixes.size() == 2 && !is_number(suffixes[0]))
        return "Deployment";
    if (suffixes.size() == 2 && suffixes[0].size() == 8)
        return "CronJob";
    return {};
}

} // namespace ts
