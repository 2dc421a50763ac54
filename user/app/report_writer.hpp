#pragma once

#include "analysis/timeline/timeline_builder.hpp"
#include "app/options.hpp"
#include "output/format.hpp"

namespace ts {

// A ReportWriter writes a report in the chosen format, for the commands that end with a report.
class ReportWriter {
public:
    ReportWriter(const OutputOptions& options, ViewOptions view);

    Output& output() { return output_; }
    // Returns a listener that must get the results too, or null if the format needs only a summary.
    Listener* listener() { return format_.needs_timeline ? &timeline_builder_ : nullptr; }

    // Only the page shows the usual report beside a comparison.
    [[nodiscard]] bool has_recommendations(bool is_comparison) const {
        return format_.needs_timeline ? format_.explains_every_group : !is_comparison;
    }
    // Returns the groups for which the report has a recommendation.
    [[nodiscard]] std::vector<const GroupSummary*> groups_to_assess(const Summary& total) const;

    // With `before`, it writes a comparison.
    void write(const Summary& total, const Assessments& assessments = {},
               const Summary* before = nullptr, const MultiTrace* all_traces = nullptr);

private:
    const Format& format_;
    ViewOptions view_;
    Output output_;
    TimelineBuilder timeline_builder_;
};

} // namespace ts
