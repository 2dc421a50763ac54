#include "capture/loader/kernel_btf.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "node/denial.hpp"

#include <bpf/btf.h>

#include <algorithm>
#include <cerrno>

namespace ts {
namespace {

constexpr std::size_t buckets = 256;

std::size_t bucket_of(const char* name) {
    std::size_t hash = 0;
    for (int i = 0; i < 3 && name[i] != '\0'; ++i)
        hash = 31 * hash + static_cast<unsigned char>(name[i]);
    return hash % buckets;
}

// BtfCopier copies types into new BTF. It drops the targets of pointers, which relocations do not
// need.
class BtfCopier {
public:
    explicit BtfCopier(const btf* from) : from_(from) {}

    std::uint32_t copy(std::uint32_t id) {
        if (const auto known = copies_.find(id); known != copies_.end())
            return known->second;
        const btf_type* original = btf__type_by_id(from_, id);
        const int added = btf__add_type(to_.get(), from_, original);
        if (added < 0)
            throw Error(ExitStatus::failed, with_reason("cannot copy the kernel's BTF", -added));
        const std::uint32_t new_id = copies_[id] = static_cast<std::uint32_t>(added);
        // Adding a type may move the others in memory, so the copy is looked up again each time.
        const auto copied_type = [&] {
            return const_cast<btf_type*>(btf__type_by_id(to_.get(), new_id));
        };
        if (btf_is_composite(original)) {
            for (std::uint16_t i = 0; i < btf_vlen(original); ++i) {
                const std::uint32_t type = copy(btf_members(original)[i].type);
                btf_members(copied_type())[i].type = type;
            }
        } else if (btf_is_array(original)) {
            const struct btf_array& array = *btf_array(original);
            const struct btf_array moved { copy(array.type), copy(array.index_type), array.nelems };
            *btf_array(copied_type()) = moved;
        } else if (btf_is_ptr(original)) {
            copied_type()->type = 0;
        } else if (btf_is_mod(original) || btf_is_typedef(original)) {
            const std::uint32_t type = copy(original->type);
            copied_type()->type = type;
        }
        return new_id;
    }

    void add_constant(const char* enum_name, const char* name, std::uint32_t value) {
        if (btf__add_enum(to_.get(), enum_name, sizeof(value)) < 0 ||
            btf__add_enum_value(to_.get(), name, value) < 0)
            throw Error(ExitStatus::failed, with_reason("cannot copy the kernel's BTF", errno));
    }

    [[nodiscard]] std::string bytes() const {
        std::uint32_t size = 0;
        const void* start = btf__raw_data(to_.get(), &size);
        return {static_cast<const char*>(start), size};
    }

private:
    const btf* from_;
    std::unique_ptr<btf, decltype(&btf__free)> to_{btf__new_empty(), btf__free};
    std::map<std::uint32_t, std::uint32_t> copies_{{0, 0}};
};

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

// The array must be longer than the offset of any field that the probes read.
bool begins_with_large_array(const btf* types, const btf_type* type) {
    constexpr std::int64_t min_bytes = 16384;
    if (!btf_is_struct(type) || type->size < min_bytes || btf_vlen(type) == 0)
        return false;
    const std::uint32_t id = btf_members(type)[0].type;
    const btf_type* first = btf__type_by_id(types, id);
    if (!btf_is_array(first) || btf__resolve_size(types, id) < min_bytes)
        return false;
    const int element = btf__resolve_type(types, btf_array(first)->type);
    return element > 0 && btf_is_int(btf__type_by_id(types, static_cast<std::uint32_t>(element)));
}

} // namespace

KernelTypes KernelTypes::load() {
    constexpr const char* path = "/sys/kernel/btf/vmlinux";
    btf* types = btf__parse_raw(path);
    if (types == nullptr)
        throw Denied(with_reason(std::string("cannot read the kernel's BTF from ") + path, errno),
                     "Tracing needs Linux 5.10 or later, built with CONFIG_DEBUG_INFO_BTF=y. In a "
                     "container, mount the host's /sys/kernel/btf.");
    return KernelTypes(types);
}

KernelTypes::KernelTypes(btf* types) : types_(types, btf__free), index_(buckets) {
    for (std::uint32_t id = 1, count = btf__type_cnt(types); id < count; ++id) {
        const btf_type* type = btf__type_by_id(types, id);
        if (btf_is_struct(type) || btf_is_func(type) || btf_is_typedef(type))
            index_[bucket_of(btf__name_by_offset(types, type->name_off))].push_back(id);
        if (!large_array_ && begins_with_large_array(types, type))
            large_array_ = id;
    }
}

std::vector<std::uint32_t> KernelTypes::find_all(const char* name, unsigned kind) const {
    std::vector<std::uint32_t> ids = index_[bucket_of(name)];
    std::erase_if(ids, [&](std::uint32_t id) {
        const btf_type* type = btf__type_by_id(types_.get(), id);
        return btf_kind(type) != kind ||
               std::string_view(btf__name_by_offset(types_.get(), type->name_off)) != name;
    });
    return ids;
}

const btf_type* KernelTypes::find(const char* name, unsigned kind) const {
    const std::vector<std::uint32_t> ids = find_all(name, kind);
    return ids.empty() ? nullptr : btf__type_by_id(types_.get(), ids.front());
}

std::string KernelTypes::excerpt(const std::vector<std::string>& structs) const {
    BtfCopier copier(types_.get());
    for (const std::string& name : structs) {
        for (const std::uint32_t id : find_all(name.c_str(), BTF_KIND_STRUCT))
            copier.copy(id);
    }
    copier.add_constant("reader_constant", "ANY_MEMORY_TYPE", large_array_.value_or(0));
    return copier.bytes();
}

std::uint32_t KernelTypes::function_id(const std::string& name) const {
    const std::vector<std::uint32_t> ids = find_all(name.c_str(), BTF_KIND_FUNC);
    return ids.empty() ? 0 : ids.front();
}

std::uint32_t KernelTypes::tracepoint_id(const std::string& name) const {
    const auto ids = find_all(("btf_trace_" + name).c_str(), BTF_KIND_TYPEDEF);
    return ids.empty() ? 0 : ids.front();
}

std::optional<std::uint32_t> KernelTypes::any_memory_type() const {
    return has_function("bpf_rdonly_cast") ? large_array_ : std::nullopt;
}

bool KernelTypes::has_struct(const char* name) const {
    return find(name, BTF_KIND_STRUCT) != nullptr;
}

bool KernelTypes::has_field(const char* structure, std::string_view field) const {
    return has_member(types_.get(), find(structure, BTF_KIND_STRUCT), field);
}

bool KernelTypes::has_function(const char* name) const {
    return find(name, BTF_KIND_FUNC) != nullptr;
}

bool KernelTypes::function_returns_value(const char* name) const {
    const btf_type* function = find(name, BTF_KIND_FUNC);
    return function != nullptr && btf__type_by_id(types_.get(), function->type)->type != 0;
}

void require_bandwidth_control(const KernelTypes& types) {
    if (!types.has_field("cfs_bandwidth", "quota"))
        throw Denied("this kernel has no CPU bandwidth control, so nothing on it can be throttled",
                     "CPU limits need a kernel built with CONFIG_CFS_BANDWIDTH=y.");
}

bool has_vendor_bandwidth_code(const KernelTypes& types) {
    return types.has_field("cfs_bandwidth", "max_overrun");
}

KernelModel detect_model(const KernelTypes& types) {
    if (!types.has_field("cfs_rq", "throttled_limbo_list"))
        return KernelModel::classic;
    // In a unified kernel, __account_cfs_rq_runtime throttles the queue itself and returns whether
    // it did. It is then so small that it is usually inlined. In that case the model is detected
    // from types that were added in the same release.
    constexpr const char* account_runtime = "__account_cfs_rq_runtime";
    const bool unified =
        types.has_function(account_runtime)
            ? types.function_returns_value(account_runtime)
            : types.has_struct("cfs_tg_state") || types.has_field("cfs_rq", "h_curr");
    return unified ? KernelModel::unified : KernelModel::task_based;
}

Symbols find_symbols(std::string_view kallsyms, const std::vector<std::string>& functions) {
    Symbols symbols;
    // Each line is "address type name". A module's name follows after a tab.
    for (const std::string_view line : split(kallsyms, '\n')) {
        const std::string_view symbol = line.substr(line.rfind(' ') + 1);
        const std::string_view function = symbol.substr(0, symbol.find('.'));
        if (std::find(functions.begin(), functions.end(), function) == functions.end())
            continue;
        // A .part or .cold symbol is only a piece of the function, and has different arguments.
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
