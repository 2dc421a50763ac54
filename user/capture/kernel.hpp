// What the running kernel offers, from its BTF and its symbols and never from its version.
#pragma once

#include "event.hpp"

#include <map>
#include <string_view>

struct btf;

namespace ts {

class KernelTypes {
public:
    // Throws an `untraceable` Error if the kernel has none.
    static KernelTypes load();

    // Takes ownership.
    explicit KernelTypes(btf* types);

    [[nodiscard]] bool has_struct(const char* name) const;
    [[nodiscard]] bool has_field(const char* structure, std::string_view field) const;
    [[nodiscard]] bool has_function(const char* name) const;
    [[nodiscard]] bool function_returns_value(const char* name) const;

private:
    std::shared_ptr<btf> types_;
};

// Throws an `untraceable` Error if the kernel was built without it.
void require_bandwidth_control(const KernelTypes& types);

KernelModel detect_model(const KernelTypes& types);

// For each of `functions` that /proc/kallsyms lists, the symbol that takes its calls. Compilers
// add a suffix to a function that they have specialised.
using Symbols = std::map<std::string, std::string, std::less<>>;
Symbols find_symbols(std::string_view kallsyms, const std::vector<std::string>& functions);

} // namespace ts
