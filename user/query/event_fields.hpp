// The fields of the results that the `events` command lists.
#pragma once

#include "analysis/detect/results.hpp"
#include "query/field.hpp"

namespace ts {

// These three results add a time to a value that does not hold one.
struct LimitWrite {
    Time time;
    Limit limit;
};
struct ThreadSwitch {
    Time time;
    const event::Switched& what;
};
struct DatedLoss {
    Time time;
    Losses lost;
};

template <> const FieldTable<Throttle>& fields_of();
template <> const FieldTable<Stall>& fields_of();
template <> const FieldTable<Freeze>& fields_of();
template <> const FieldTable<Episode>& fields_of();
template <> const FieldTable<Request>& fields_of();
template <> const FieldTable<Grant>& fields_of();
template <> const FieldTable<Period>& fields_of();
template <> const FieldTable<LimitWrite>& fields_of();
template <> const FieldTable<ThreadSwitch>& fields_of();
template <> const FieldTable<DatedLoss>& fields_of();

// Other results include these as parts.
template <> const FieldTable<GroupInfo>& fields_of();
template <> const FieldTable<Limit>& fields_of();
template <> const FieldTable<Losses>& fields_of();

} // namespace ts
