#include "request_logs/read/origin_table.hpp"

namespace ts::request_logs {

std::optional<OriginId> OriginTable::find_or_add(LogFormat kind, Side side,
                                                 const NameViews& names) {
    if (last_ < origins_.size()) {
        const Origin& last = origins_[last_];
        if (last.format == kind && last.side == side && view_of(last.names) == names)
            return last_;
    }
    const auto shortened = [](std::string_view name) { return name.substr(0, max_name_bytes); };
    key_ = {static_cast<char>(kind), static_cast<char>(side)};
    for (const std::string_view name : {names.pod, names.pod_uid, names.k8s_namespace,
                                        names.container, names.host, names.service}) {
        key_ += static_cast<char>(shortened(name).size());
        key_ += shortened(name);
    }
    if (const auto found = ids_.find(key_); found != ids_.end())
        return last_ = found->second;
    if (origins_.size() == max_origins)
        return std::nullopt;
    last_ = ids_[key_] = static_cast<OriginId>(origins_.size());
    const auto kept = [&](std::string_view name) { return std::string(shortened(name)); };
    origins_.push_back({kind,
                        side,
                        {kept(names.pod), kept(names.pod_uid), kept(names.k8s_namespace),
                         kept(names.container), kept(names.host), kept(names.service)}});
    return last_;
}

} // namespace ts::request_logs
