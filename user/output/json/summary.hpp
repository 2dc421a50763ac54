// The JSON objects of docs/json.md, each as one line.
#pragma once

#include "analysis/summary/multi_trace.hpp"
#include "analysis/timeline/stall_detail.hpp"
#include "output/common/event_fields.hpp"
#include "output/text/doctor.hpp"
#include "predict/forecast.hpp"

namespace ts {

// `type` is "interval" or "summary".
std::string summary_json(const Summary& summary, std::string_view type, std::size_t top,
                         const Forecasts& forecasts = {});

// A summary for each prediction, or with none for the replay.
std::string forecast_json(const Forecast& forecast);

std::string doctor_json(const DoctorReport& report);

// The summary of `after`, with that of `before` and their groups in pairs.
std::string comparison_json(const Summary& before, const Summary& after,
                            const std::vector<GroupPair>& pairs, std::size_t top);

// A summary whose groups are the rows, with that of each trace.
std::string multi_trace_json(const MultiTrace& traces, std::size_t top);

std::string stall_detail_json(const StallDetail& detail, bool sees_waits);

std::string event_json(std::string_view type, const Fields& fields);

// For other formats to hold: a bare object, and a string in its quotes.
std::string fields_json(const Fields& fields);
std::string json_text(std::string_view bytes);

// The single values of a summary or of one of its groups, under names like `stalls.p99_ns`.
struct FieldValue {
    std::string name;
    std::variant<std::monostate, double, std::string> value;
};
std::vector<FieldValue> figures_of(const Summary& summary);
std::vector<FieldValue> figures_of(const GroupSummary& group, const Summary& summary);

} // namespace ts
