// The report as one HTML file that needs nothing else. user/output/html/assets/ has its script and
// style.
#pragma once

#include "analysis/timeline/timeline.hpp"
#include "predict/forecast.hpp"

namespace ts {

struct PageContents {
    const Summary& summary;
    const Timeline& timeline;
    const Forecasts& forecasts;
    const Summary* before = nullptr;
    std::optional<std::size_t> top = {};
};

std::string page_html(const PageContents& contents);

// What the script is given: see page/data.d.ts.
std::string page_data(const PageContents& contents);

} // namespace ts
