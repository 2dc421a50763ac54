#include "app/report_writer.hpp"

#include "base/format.hpp"

namespace ts {

ReportWriter::ReportWriter(const OutputOptions& options, ViewOptions view)
    : format_(*options.format), view_(std::move(view)), output_(options.path) {
    refuse_if(!format_.is_for_terminals && output_.is_terminal(),
              format("the {} format is not written to a terminal", format_.name),
              format("Add -o report{}.", format_.file_ending));
}

void ReportWriter::write(const Summary& total, const Forecasts& forecasts, const Summary* before) {
    timeline_builder_.timeline().trim(Time::max());
    const Report report{total, forecasts, timeline_builder_.timeline()};
    const ViewOptions view = output_.adapt(view_);
    output_.write_and_flush(before != nullptr ? format_.comparison(*before, report, view)
                                              : format_.report(report, view));
}

} // namespace ts
