#pragma once

#include "analysis/detect/listener_fan_out.hpp"
#include "analysis/timeline/timeline_builder.hpp"
#include "app/assessing.hpp"
#include "app/options.hpp"
#include "output/format.hpp"

namespace ts {

// A ReportWriter writes a report in the chosen format, for the commands that end with a report.
class ReportWriter {
public:
    ReportWriter(const OutputOptions& options, ViewOptions view);

    Output& output() { return output_; }
    // Returns a listener that must get the results too, or null if the format needs only a summary.
    Listener* listener() { return format_.needs_timeline ? &for_timeline_ : nullptr; }

    // Only the page shows the usual report beside a comparison.
    [[nodiscard]] bool has_recommendations(bool is_comparison) const {
        return format_.needs_timeline ? format_.explains_every_group : !is_comparison;
    }
    // Works out the recommendations that the report shows. With `predicts`, the user has asked for
    // the details of the predictions.
    [[nodiscard]] Assessments assess(DemandExtractor& extractor, const Summary& total,
                                     const std::vector<Condition>& goals = {},
                                     bool predicts = false) const;

    // With `before`, it writes a comparison.
    void write(const Summary& total, const Assessments& assessments = {},
               const ReportSource& source = {}, const Summary* before = nullptr,
               const MultiTrace* all_traces = nullptr);

private:
    const Format& format_;
    ViewOptions view_;
    Output output_;
    TimelineBuilder timeline_builder_;
    StallLog stall_log_;
    ListenerFanOut for_timeline_{&timeline_builder_, &stall_log_};
};

} // namespace ts
