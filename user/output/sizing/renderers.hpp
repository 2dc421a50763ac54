// These functions write the results of `rightsize`, one for each format.
#pragma once

#include "output/common/view_options.hpp"

#include <string>

namespace ts::rightsize {

struct Plan;

std::string plan_text(const Plan& plan, const ViewOptions& view);
std::string plan_json(const Plan& plan, const ViewOptions& view);
std::string plan_csv(const Plan& plan, const ViewOptions& view);
std::string plan_html(const Plan& plan, const ViewOptions& view);

} // namespace ts::rightsize
