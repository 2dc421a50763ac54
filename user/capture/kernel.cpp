#include "capture/kernel.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <bpf/btf.h>

#include <algorithm>
#include <cerrno>

namespace ts {
namespace {

const btf_type* find(const btf* types, const char* name, unsigned kind) {
    const int id = btf__find_by_name_kind(types, name, kind);
    return id > 0 ? btf__type_by_id(types, static_cast<unsigned>(id)) : nullptr;
}

bool has_member(const btf* types, const btf_type* type, std::string_view field) {
    if (type == nullptr || !btf_is_composite(type))
        return false;
    const btf_member* members = btf_members(type);
    return std::any_of(members, members + btf_vlen(type), [&](const btf_member& member) {
        const std::string_view name = btf__name_by_offset(types, member.name_off);
        return name.empty() ? has_member(types, btf__type_by_id(types, member.type), field)
                            : name == field;
    });
}

} // namespace

KernelTypes KernelTypes::load() {
    constexpr const char* path = "/sys/kernel/btf/vmlinux";
    btf* types = btf__parse_raw(path);
    if (types == nullptr)
        throw Error(ExitStatus::untraceable,
                    with_reason(std::string("cannot read the kernel's BTF from ") + path, errno),
                    "Tracing needs Linux 5.10 or later, built with CONFIG_DEBUG_INFO_BTF=y. In a "
                    "container, mount the host's /sys/kernel/btf.");
    return KernelTypes(types);
}

KernelTypes::KernelTypes(btf* types) : types_(types, btf__free) {}

bool KernelTypes::has_struct(const char* name) const {
    return find(types_.get(), name, BTF_KIND_STRUCT) != nullptr;
}

bool KernelTypes::has_field(const char* structure, std::string_view field) const {
    return has_member(types_.get(), find(types_.get(), structure, BTF_KIND_STRUCT), field);
}

bool KernelTypes::has_function(const char* name) const {
    return find(types_.get(), name, BTF_KIND_FUNC) != nullptr;
}

bool KernelTypes::function_returns_value(const char* name) const {
    const btf_type* function = find(types_.get(), name, BTF_KIND_FUNC);
    return function != nullptr && btf__type_by_id(types_.get(), function->type)->type != 0;
}

void require_bandwidth_control(const KernelTypes& types) {
    if (!types.has_field("cfs_bandwidth", "quota"))
        throw Error(ExitStatus::untraceable,
                    "this kernel has no CPU bandwidth control, so nothing on it can be throttled",
                    "CPU limits need a kernel built with CONFIG_CFS_BANDWIDTH=y.");
}

KernelModel detect_model(const KernelTypes& types) {
    if (!types.has_field("cfs_rq", "throttled_limbo_list"))
        return KernelModel::classic;
    // Where the charge itself throttles, its function says whether it did. It is then so small
    // that it is usually inlined, and types that came with the same release must tell instead.
    constexpr const char* charge = "__account_cfs_rq_runtime";
    const bool unified = types.has_function(charge) ? types.function_returns_value(charge)
                                                    : types.has_struct("cfs_tg_state") ||
                                                          types.has_field("cfs_rq", "h_curr");
    return unified ? KernelModel::unified : KernelModel::task_based;
}

Symbols find_symbols(std::string_view kallsyms, const std::vector<std::string>& functions) {
    Symbols symbols;
    // Lines read "address type name", and a module's name follows after a tab.
    for (const std::string_view line : split(kallsyms, '\n')) {
        const std::string_view symbol = line.substr(line.rfind(' ') + 1);
        const std::string_view function = symbol.substr(0, symbol.find('.'));
        if (std::find(functions.begin(), functions.end(), function) == functions.end())
            continue;
        // A .part or .cold symbol is only a piece of the function, with arguments of its own.
        const std::string_view suffix = symbol.substr(function.size());
        if (suffix.empty())
            symbols[std::string(function)] = symbol;
        else if (suffix.find(".part") == std::string_view::npos &&
                 suffix.find(".cold") == std::string_view::npos)
            symbols.emplace(function, symbol);
    }
    return symbols;
}

} // namespace ts
