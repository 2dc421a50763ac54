// The results of `rightsize` as CSV. A new column goes at the end.
#include "output/export/csv.hpp"

#include "base/format.hpp"
#include "output/sizing/renderers.hpp"
#include "output/sizing/wording.hpp"

namespace ts::rightsize {
namespace {

template <typename Number> std::string cell(const std::optional<Number>& number) {
    return number ? format("{}", *number) : "";
}

std::vector<Label> cells_for(const Sizing& sizing, const Plan& plan) {
    const Workload& workload = sizing.workload;
    const auto label = [&](const char* key) {
        return Label{key, csv_text(workload.identity.label(key))};
    };
    const auto usage = [&](std::optional<double> cores) {
        return cores && workload.observed > Duration() ? format("{:.0f}", 1000 * *cores) : "";
    };
    const std::string measured = workload.worst ? format("{:.6f}", workload.worst->share) : "";
    const auto expected = [&](double (*read)(const Estimate&)) {
        return sizing.expected ? format("{:.6f}", read(*sizing.expected)) : measured;
    };
    return {
        {"name", csv_text(workload.name)},
        label("namespace"),
        label("workload"),
        label("container"),
        {"kind", workload.owner.kind},
        {"section", std::string(name_of(sizing.section))},
        {"action", std::string(name_of(sizing.fix))},
        {"confidence", sizing.is_checked ? "checked" : "estimated"},
        {"goal", csv_text(sizing.goal)},
        {"replicas", std::to_string(workload.replicas)},
        {"request_millicores", cell(sizing.request_before)},
        {"recommended_request_millicores", cell(sizing.request)},
        {"limit_millicores", cell(millicores_in(workload.limit))},
        {"recommended_limit_millicores", cell(millicores_in(sizing.limit))},
        {"smallest_limit_millicores",
         workload.smallest ? cell(millicores_in(workload.smallest->limit)) : ""},
        {"stalled_share", measured},
        {"expected_stalled_share", expected([](const Estimate& one) { return one.stalled_share; })},
        {"expected_stalled_share_high",
         expected([](const Estimate& one) { return one.range.high; })},
        {"mean_millicores", usage(workload.mean_cores)},
        {"busiest_millicores", usage(workload.busiest_cores)},
        {"peak_millicores", usage(workload.peak_cores)},
        {"covered_ns", std::to_string(workload.covered.count())},
        {"side_effects", csv_text(join(side_effects_of(sizing), " "))},
        {"notes", csv_text(join(notes_of(sizing, plan), " "))}};
}

std::string line_of(const std::vector<Label>& cells, std::string Label::*part) {
    std::vector<std::string> texts;
    texts.reserve(cells.size());
    for (const Label& one : cells)
        texts.push_back(one.*part);
    return join(texts, ",") + "\n";
}

} // namespace

std::string plan_csv(const Plan& plan, const ViewOptions& /*view*/) {
    std::string text = line_of(cells_for({}, plan), &Label::key);
    for (const Sizing& sizing : plan.sizings)
        text += line_of(cells_for(sizing, plan), &Label::value);
    return text;
}

} // namespace ts::rightsize
