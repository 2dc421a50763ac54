// A report in any of its formats, for the commands that end with one.
#pragma once

#include "analysis/timeline/timeline_builder.hpp"
#include "cli/parser/common_options.hpp"
#include "predict/forecast.hpp"

namespace ts {

class Reporter {
public:
    static std::vector<Format> formats() { return {Format::text, Format::json, Format::html}; }

    Reporter(const OutputOptions& options, const LiveStyle& style);

    Output& output() { return output_; }
    // It keeps what the format needs.
    Aggregator& aggregator() { return format_ == Format::html ? chronicler_ : aggregator_; }
    [[nodiscard]] LiveStyle style() const;

    void write(const Summary& total, const Forecasts& forecasts = {},
               const Summary* before = nullptr);

private:
    std::string text_of(const Summary& total, const Forecasts& forecasts, const Summary* before);

    Format format_;
    LiveStyle style_;
    Output output_;
    Aggregator aggregator_;
    TimelineBuilder chronicler_;
};

} // namespace ts
