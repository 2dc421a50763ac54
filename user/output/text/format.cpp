// The text format, which is the default.
#include "output/format.hpp"

#include "output/sizing/renderers.hpp"
#include "output/text/comparison.hpp"
#include "output/text/doctor.hpp"
#include "output/text/events.hpp"
#include "output/text/forecast.hpp"
#include "output/text/limits.hpp"
#include "output/text/live.hpp"
#include "output/text/multi_trace.hpp"
#include "output/text/report.hpp"
#include "output/text/samples.hpp"

namespace ts {
namespace {

class TextLiveWriter : public LiveWriter {
public:
    TextLiveWriter(Output& output, ViewOptions view) : output_(output), view_(std::move(view)) {}

    // A partial interval is left out, because the total follows at once.
    void write_interval(const Summary& interval, bool is_partial) override {
        if (is_partial)
            return;
        const std::string text = interval_text(interval, output_.adapt(view_));
        needs_blank_line_ = !text.ends_with("\n\n");
        output_.write(text);
    }

    void write_total(const Summary& total) override {
        output_.write((needs_blank_line_ ? "\n" : "") + total_text(total, output_.adapt(view_)));
    }

private:
    Output& output_;
    ViewOptions view_;
    bool needs_blank_line_ = false;
};

} // namespace

Format text_format() {
    using View = const ViewOptions&;
    Format text{.name = "text", .lists_all_events_by_default = false};
    text.report = [](const Report& report, View view) {
        return (report.all_traces != nullptr ? text_before_worst_trace(*report.all_traces) : "") +
               report_text(report.summary, view, report.assessments, report.source.unmatched);
    };
    text.comparison = [](const Summary& before, const Report& after, View view) {
        return comparison_text(before, after.summary, view);
    };
    text.stall_detail = [](const StallDetail& detail, const Host&, View view) {
        return stall_detail_text(detail, view);
    };
    text.multi_trace = multi_trace_text;
    text.forecast = whatif_text;
    text.profile = [](Output& output, const ProfileView& profiles, View view) {
        output.write(profile_text(profiles, view));
    };
    text.sizing = rightsize::plan_text;
    text.limits = [](const LimitTree& tree, View) { return limits_text(tree); };
    text.conversion = [](const ContainerResources& resources, View) {
        return conversion_text(resources);
    };
    text.doctor = [](const DoctorReport& report, View) { return doctor_text(report); };
    text.live = [](Output& output, View view) -> std::unique_ptr<LiveWriter> {
        return std::make_unique<TextLiveWriter>(output, view);
    };
    text.events = make_text_event_writer;
    text.samples = make_text_sample_writer;
    return text;
}

} // namespace ts
