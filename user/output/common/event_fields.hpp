// Each event's fields by the names of docs/json.md, for JSON and CSV alike.
#pragma once

#include "analysis/detect/results.hpp"

namespace ts {

struct Field {
    std::string_view name;
    // Nothing is what could not be measured. Text is as its author wrote it.
    std::variant<std::monostate, bool, std::int64_t, std::uint64_t, std::string_view> value;
};
using Fields = std::vector<Field>;

// A limit that was written, and a switch, with the time that they do not hold themselves.
struct LimitWrite {
    Time time;
    Limit limit;
};
struct Switch {
    Time time;
    const event::Switched& what;
};
struct LossAt {
    Time time;
    Losses lost;
};

void add_fields(Fields& fields, const Throttle& throttle);
void add_fields(Fields& fields, const Stall& stall);
void add_fields(Fields& fields, const Freeze& freeze);
void add_fields(Fields& fields, const Grant& grant);
void add_fields(Fields& fields, const Period& period);
void add_fields(Fields& fields, const LimitWrite& write);
void add_fields(Fields& fields, const Switch& change);
void add_fields(Fields& fields, const LossAt& loss);

void add_fields(Fields& fields, const GroupInfo& group);
void add_fields(Fields& fields, const Limit& limit);
void add_fields(Fields& fields, const Losses& lost);

} // namespace ts
