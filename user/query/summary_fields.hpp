// The fields of a summary and of its groups.
#pragma once

#include "analysis/summary/summary.hpp"
#include "query/event_fields.hpp"

namespace ts {

constexpr std::uint64_t json_schema_version = 1;

// A GroupResult is a group together with the summary that it belongs to. Some fields need both.
struct GroupResult {
    const GroupSummary& group;
    const Summary& summary;
    // `stalled_share` is a share of this time. For combined replicas, it is the sum of their times.
    Duration elapsed = summary.duration;
};

// The waits of threads are unknown on a kernel that does not count them.
struct ThreadResult {
    const ThreadTimes& times;
    bool measures_waits;
};

template <> const FieldTable<Summary>& fields_of();
template <> const FieldTable<GroupResult>& fields_of();

// Those two include these as parts.
template <> const FieldTable<Host>& fields_of();
template <> const FieldTable<DurationStats>& fields_of();
template <> const FieldTable<GrantCounters>& fields_of();
template <> const FieldTable<ThreadResult>& fields_of();

// Returns a numeric field of a group, or 0 if the group has no value for it.
double number_of(const GroupResult& result, std::string_view name);

} // namespace ts
