#pragma once

#include <cstddef>
#include <vector>

namespace ts {

template <typename Value>
[[gnu::noinline]] Value& grow_to(std::vector<Value>& values, std::size_t cpu) {
    values.resize(cpu + 1);
    return values.back();
}

// Returns a CPU's element, and adds it if it is missing. The rare case is a separate function, so
// that this one is inlined.
template <typename Value> Value& on_cpu(std::vector<Value>& values, std::size_t cpu) {
    return cpu < values.size() ? values[cpu] : grow_to(values, cpu);
}

} // namespace ts
