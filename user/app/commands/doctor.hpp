// The `doctor` command checks whether this node can be traced.
#pragma once

#include "app/options.hpp"

namespace ts {

struct DoctorOptions {
    OutputOptions output;
    ProbeOptions probes;
    std::string host_root;
};

ExitStatus run_doctor(const DoctorOptions& options);

} // namespace ts
