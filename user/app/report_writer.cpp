#include "app/report_writer.hpp"

#include "advice/ranking.hpp"
#include "base/format.hpp"

namespace ts {

ReportWriter::ReportWriter(const OutputOptions& options, ViewOptions view)
    : format_(*options.format), view_(std::move(view)), output_(options.path) {
    refuse_if(!format_.is_for_terminals && output_.is_terminal(),
              format("the {} format is not written to a terminal", format_.name),
              format("Add -o report{}.", format_.file_ending));
}

std::vector<const GroupSummary*> ReportWriter::groups_to_assess(const Summary& total) const {
    return format_.explains_every_group ? trouble_first(total)
                                        : groups_to_explain(total, view_.top);
}

void ReportWriter::write(const Summary& total, const Assessments& assessments,
                         const Summary* before, const MultiTrace* all_traces) {
    timeline_builder_.timeline().trim(Time::max());
    const Report report{total, assessments, timeline_builder_.timeline(), all_traces};
    const ViewOptions view = output_.adapt(view_);
    output_.write_and_flush(before != nullptr ? format_.comparison(*before, report, view)
                                              : format_.report(report, view));
}

} // namespace ts
