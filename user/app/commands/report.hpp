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
    std::vector<Condition> goals;
};

ExitStatus run_report(ReportOptions options);

} // namespace ts
