#include "output/sizing/cells.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/sizing/wording.hpp"

namespace ts::rightsize {
namespace {

Cell amount_cell(std::optional<std::int64_t> millicores, std::string_view missing) {
    return {amount_text(millicores, missing),
            millicores ? std::optional(static_cast<double>(*millicores)) : std::nullopt};
}

Pair request_cells(const Sizing& sizing) {
    const Workload& workload = sizing.workload;
    const std::string_view missing = workload.is_in_kubernetes() ? "unknown" : "-";
    Cell before = amount_cell(sizing.request_before, missing);
    if (sizing.request_before == 0)
        before.text = "none";
    else if (workload.has_rough_request())
        before.text.insert(0, "~");
    return {before, sizing.request == sizing.request_before ? before
                                                            : amount_cell(sizing.request, missing)};
}

Pair stalled_cells(const Sizing& sizing) {
    const std::optional<WorstStalls>& worst = sizing.workload.worst;
    const Cell before = worst ? Cell{format_percent(worst->share), worst->share} : Cell{"unknown"};
    if (!sizing.expected)
        return {before, before};
    const double share = sizing.expected->stalled_share;
    return {before, {format_percent(share), share}};
}

} // namespace

std::string Pair::text() const {
    return before.text == after.text ? before.text : format("{} → {}", before.text, after.text);
}

Cells cells_of(const Sizing& sizing) {
    const Workload& workload = sizing.workload;
    const bool has_data = workload.observed > Duration();
    return {{printable(workload.name)},
            {std::to_string(workload.replicas), workload.replicas},
            amount_cell(has_data ? std::optional(std::llround(1000 * workload.busiest_cores))
                                 : std::nullopt,
                        "unknown"),
            request_cells(sizing),
            {amount_cell(millicores_in(workload.limit), "none"),
             amount_cell(millicores_in(sizing.limit), "none")},
            stalled_cells(sizing),
            {span_text(workload.covered), ratio(workload.covered, std::chrono::seconds(1))},
            {sizing.section == Section::too_little_data ? "-"
             : sizing.is_checked                        ? "checked"
                                                        : "estimated"}};
}

} // namespace ts::rightsize
