// These functions detect the running kernel's features from its BTF and its symbols, and never from
// its version.
#pragma once

#include "event.hpp"

#include <map>
#include <string_view>

struct btf;
struct btf_type;

namespace ts {

class KernelTypes {
public:
    // Throws a Denied if the kernel has no BTF.
    static KernelTypes load();

    // Takes ownership of `types`.
    explicit KernelTypes(btf* types);

    [[nodiscard]] bool has_struct(const char* name) const;
    [[nodiscard]] bool has_field(const char* structure, std::string_view field) const;
    [[nodiscard]] bool has_function(const char* name) const;
    [[nodiscard]] bool function_returns_value(const char* name) const;

    // These return 0 if the kernel has no such function or tracepoint.
    [[nodiscard]] std::uint32_t function_id(const std::string& name) const;
    [[nodiscard]] std::uint32_t tracepoint_id(const std::string& name) const;

    // Returns a type for the probes' direct reads, or nothing if the kernel does not allow them.
    // bpf/kernel_read.h explains it.
    [[nodiscard]] std::optional<std::uint32_t> any_memory_type() const;

    // Returns BTF for relocations, with only these structs and the types that they hold by value.
    // It also has any_memory_type(), as the value of ANY_MEMORY_TYPE.
    [[nodiscard]] std::string excerpt(const std::vector<std::string>& structs) const;

private:
    [[nodiscard]] std::vector<std::uint32_t> find_all(const char* name, unsigned kind) const;
    [[nodiscard]] const btf_type* find(const char* name, unsigned kind) const;

    std::shared_ptr<btf> types_;
    // This indexes structs, functions and typedefs by the start of their names. libbpf would scan
    // all types for each look-up.
    std::vector<std::vector<std::uint32_t>> index_;
    std::optional<std::uint32_t> large_array_; // This struct begins with many integers.
};

// Throws a Denied if the kernel was built without CPU bandwidth control.
void require_bandwidth_control(const KernelTypes& types);

// Returns whether the kernel has Alibaba's version of CPU burst, which refills the pool
// differently.
bool has_vendor_bandwidth_code(const KernelTypes& types);

KernelModel detect_model(const KernelTypes& types);

// Returns the symbol to hook for each of `functions` that /proc/kallsyms lists. A compiler adds a
// suffix to the name of a function that it has specialised.
using Symbols = std::map<std::string, std::string, std::less<>>;
Symbols find_symbols(std::string_view kallsyms, const std::vector<std::string>& functions);

} // namespace ts
