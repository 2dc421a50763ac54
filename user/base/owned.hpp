// An Owned pointer frees an object of a C library with that library's function.
#pragma once

#include <memory>

namespace ts {

template <auto release> struct Release {
    void operator()(auto* owned) const { release(owned); }
};
template <typename Type, auto release> using Owned = std::unique_ptr<Type, Release<release>>;

} // namespace ts
