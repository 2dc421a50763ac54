// The `whatif` command replays a trace under other settings.
#pragma once

#include "app/options.hpp"
#include "query/condition.hpp"

namespace ts {

struct WhatifOptions {
    SourceOptions source;
    OutputOptions output;
    // Every combination of these lists is predicted.
    std::vector<std::optional<std::int64_t>> limits;
    std::vector<Duration> periods;
    std::vector<Duration> bursts;
    std::vector<std::uint32_t> threads;
    std::vector<Condition> goals;
};

ExitStatus run_whatif(const WhatifOptions& options);

} // namespace ts
