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

Assessments ReportWriter::assess(DemandExtractor& extractor, const Summary& total,
                                 const std::vector<Condition>& goals, bool predicts) const {
    const std::vector<const GroupSummary*> explained = groups_to_explain(total, view_.top);
    AssessOptions options{.goals = goals, .with_trade_offs = format_.draws_trade_offs};
    if (predicts)
        options.in_detail = explained;
    // A page has room for the details of every group that is in trouble.
    if (predicts && format_.draws_trade_offs && !view_.top)
        options.in_detail =
            groups_to_explain(total, std::max(count_in_trouble(total), explained.size()));
    return assess_groups(extractor, total,
                         format_.explains_every_group ? trouble_first(total) : explained, options);
}

void ReportWriter::write(const Summary& total, const Assessments& assessments,
                         const ReportSource& source, const Summary* before,
                         const MultiTrace* all_traces) {
    timeline_builder_.timeline().trim(Time::max());
    const Report report{total,      assessments, timeline_builder_.timeline(),
                        stall_log_, source,      all_traces};
    const ViewOptions view = output_.adapt(view_);
    output_.write_and_flush(before != nullptr ? format_.comparison(*before, report, view)
                                              : format_.report(report, view));
}

} // namespace ts
