// Events as CSV (RFC 4180): a row for each, and a column for each field that any type has.
#pragma once

#include "output/common/event_fields.hpp"

namespace ts {

std::string csv_header();
std::string csv_row(std::string_view type, WallTime time, const Fields& fields);

// Quoted where need be, and never taken for a formula.
std::string csv_text(std::string_view text);

} // namespace ts
