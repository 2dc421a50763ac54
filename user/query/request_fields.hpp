// The fields of a group that are about its requests. They come from timed requests, or from the
// simulator's jobs. A group that has neither does not have these fields.
#pragma once

#include "query/summary_fields.hpp"

namespace ts {

const FieldTable<GroupResult>& request_fields();

} // namespace ts
