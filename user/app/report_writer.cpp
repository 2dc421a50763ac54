#include "app/report_writer.hpp"

#include "output/html/report.hpp"
#include "output/text/comparison.hpp"
#include "output/text/report.hpp"

namespace ts {

Reporter::Reporter(const OutputOptions& options, const LiveStyle& style)
    : format_(options.format), style_(style), output_(options.path) {
    if (format_ == Format::html && output_.is_terminal())
        throw Error(ExitStatus::usage, "a page is for a browser, and is not written to a terminal",
                    "Add -o report.html.");
}

LiveStyle Reporter::style() const {
    LiveStyle style = style_;
    style.colour = output_.wants_colour();
    style.width = output_.width();
    return style;
}

std::string Reporter::text_of(const Summary& total, const Forecasts& forecasts,
                              const Summary* before) {
    if (format_ == Format::html) {
        chronicler_.timeline().trim(Time::max());
        return page_html({total, chronicler_.timeline(), forecasts, before, style_.top});
    }
    const bool json = format_ == Format::json;
    const std::size_t top = style_.top.value_or(json ? SIZE_MAX : 10);
    if (before != nullptr)
        return (json ? comparison_json : comparison_text)(*before, total,
                                                          pair_groups(*before, total), top);
    return json ? summary_json(total, "summary", top, forecasts)
                : report_text(total, style(), forecasts);
}

void Reporter::write(const Summary& total, const Forecasts& forecasts, const Summary* before) {
    output_.write(text_of(total, forecasts, before));
    output_.flush();
}

} // namespace ts
