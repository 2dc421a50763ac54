// The `report` command says why each group stalls, and what to change.
#pragma once

#include "app/options.hpp"
#include "output/common/view_options.hpp"
#include "query/condition.hpp"

namespace ts {

struct ReportOptions {
    SourceOptions source;
    OutputOptions output;
    ViewOptions view;
    std::optional<std::size_t> stall;
    std::string against;
    RequestLogOptions against_logs{.files_option = "--against-request-log",
                                   .offset_option = "--against-log-offset"};
    std::vector<Condition> gate;
    bool predict = false;
    bool worst = false; // With several traces, it adds the full report on the worst one.
    std::vector<Condition> goals;
};

// Refuses options that conflict, for a report on one trace or on the kernel.
void check_report(const ReportOptions& options);

ExitStatus run_report(ReportOptions options);

} // namespace ts
