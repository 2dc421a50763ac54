// The `record` command writes a trace.
#pragma once

#include "app/options.hpp"
#include "app/rotating_file.hpp"

namespace ts {

struct RecordOptions {
    SourceOptions source;
    Rotation rotation;
};

ExitStatus run_record(const RecordOptions& options);

} // namespace ts
