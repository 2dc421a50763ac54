// The part of the page's data that comes from predictions. assets/data.d.ts describes it.
#pragma once

#include "output/common/advice_wording.hpp"
#include "output/json/helpers.hpp"

namespace ts {

// Adds the recommendation, and the trade-off and the predictions in detail if the group has them.
void add_advice(json::Json& json, const GroupSummary& group, const AdviceText& advice,
                const Assessment* assessment);

} // namespace ts
