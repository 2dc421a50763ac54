// A field is one named value of a result. Each kind of result has one table of fields, and gates,
// goals, sorting, CSV and JSON all read that table. docs/json.md describes the fields.
#pragma once

#include "event.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>

namespace ts {

enum class Unit : std::uint8_t {
    text,
    flag,
    count,
    share, // from 0 to 1
    millicores,
    nanoseconds,
    microseconds
};

// This result does not have the field. JSON leaves the field out.
struct Absent {};
// The value could not be measured. JSON has null for it.
struct Unknown {};

// Text points into the result, and holds the bytes that its author chose. Escape it for output.
using FieldValue =
    std::variant<Absent, Unknown, bool, std::int64_t, std::uint64_t, double, std::string_view>;

// Returns the value if it is a number.
inline std::optional<double> number_in(const FieldValue& value) {
    if (const auto* number = std::get_if<std::int64_t>(&value))
        return static_cast<double>(*number);
    if (const auto* number = std::get_if<std::uint64_t>(&value))
        return static_cast<double>(*number);
    if (const auto* number = std::get_if<double>(&value))
        return *number;
    return std::nullopt;
}

template <typename Result> struct Field {
    // A dot in the name means nesting in JSON, as in `stalls.p99_ns`.
    std::string name;
    Unit unit;
    std::function<FieldValue(const Result&)> read;
    // A derived field is for display and sorting. Scripts do not see it, so it may change.
    bool is_derived = false;
};

template <typename Result> class FieldTable {
public:
    using Reader = FieldValue (*)(const Result&);

    FieldTable& add(const char* name, Unit unit, Reader read) {
        fields_.push_back({name, unit, read});
        return *this;
    }

    FieldTable& add_derived(const char* name, Unit unit, Reader read) {
        fields_.push_back({name, unit, read, true});
        return *this;
    }

    // Adds the fields of a part of the result. `get` returns the part.
    template <typename Part, typename Get>
    FieldTable& add_part(const std::string& prefix, const FieldTable<Part>& table, Get get) {
        for (const Field<Part>& field : table)
            fields_.push_back({prefix + field.name, field.unit,
                               [&field, get](const Result& one) { return field.read(get(one)); }});
        return *this;
    }

    // Returns a field that the code names. A wrong name is a bug, and throws.
    [[nodiscard]] const Field<Result>& at(std::string_view name) const {
        const auto found = std::ranges::find(fields_, name, &Field<Result>::name);
        if (found == fields_.end())
            throw std::logic_error("there is no field " + std::string(name));
        return *found;
    }

    // The order is that of the JSON.
    [[nodiscard]] auto begin() const { return fields_.begin(); }
    [[nodiscard]] auto end() const { return fields_.end(); }

private:
    std::vector<Field<Result>> fields_;
};

// Returns the table of a kind of result. event_fields.hpp and summary_fields.hpp list the kinds.
template <typename Result> const FieldTable<Result>& fields_of();

// These functions make the values in the tables.
namespace field {

inline FieldValue count(std::uint64_t number) {
    return number;
}

inline FieldValue text(std::string_view bytes) {
    return bytes;
}

inline FieldValue ns(Duration duration) {
    return duration.count();
}

template <typename Clock> FieldValue ns(std::chrono::time_point<Clock, Duration> time) {
    return ns(time.time_since_epoch());
}

inline FieldValue us(Duration duration) {
    return std::chrono::duration_cast<std::chrono::microseconds>(duration).count();
}

inline FieldValue if_known(bool known, FieldValue value) {
    return known ? value : Unknown();
}

} // namespace field
} // namespace ts
