// These functions read a RapidJSON document whose shape cannot be trusted.
#pragma once

#include <rapidjson/document.h>

#include <span>
#include <string_view>

namespace ts {

using JsonValue = rapidjson::Value;

// Follows the names through nested objects. Returns a null value if one is missing.
template <typename... Names>
const JsonValue& member(const JsonValue& object, const char* name, Names... more) {
    static const JsonValue null;
    const bool is_there = object.IsObject() && object.HasMember(name);
    const JsonValue& value = is_there ? object.FindMember(name)->value : null;
    if constexpr (sizeof...(more) > 0)
        return member(value, more...);
    else
        return value;
}

// These return nothing for a value of another type.
inline std::string_view text_of(const JsonValue& value) {
    return value.IsString() ? std::string_view(value.GetString(), value.GetStringLength()) : "";
}

inline std::span<const JsonValue> elements_of(const JsonValue& value) {
    return value.IsArray() ? std::span(value.Begin(), value.End()) : std::span<const JsonValue>();
}

} // namespace ts
