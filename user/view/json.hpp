// The JSON objects of docs/json.md, each as one line.
#pragma once

#include "analysis/summary.hpp"
#include "view/checkup.hpp"

namespace ts {

// `type` is "interval" or "summary".
std::string summary_json(const Summary& summary, std::string_view type, std::size_t top);

std::string checkup_json(const Checkup& checkup);

std::string event_json(const GroupInfo& group, const Throttle& throttle, Duration unix_offset);
std::string event_json(const GroupInfo& group, const Stall& stall, Duration unix_offset);
std::string event_json(const GroupInfo& group, const Stop& stop, Duration unix_offset);
std::string event_json(const GroupInfo& group, const Grant& grant, Duration unix_offset);
std::string event_json(const GroupInfo& group, const Period& period, Duration unix_offset);
std::string limit_json(const GroupInfo& group, Time time, Duration unix_offset);
std::string loss_json(Time time, const Losses& lost, Duration unix_offset);

} // namespace ts
