#include "output/text/doctor.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/caveats.hpp"

namespace ts {

std::string doctor_text(const DoctorReport& report) {
    const Host& host = report.host;
    std::string text =
        format("{}: Linux {}, {}, a tick of {}, slices of {}\n\n", printable(host.name),
               printable(host.kernel), format_count(host.cpus, "CPU"), format_duration(host.tick),
               format_duration(host.slice));
    for (const DoctorCheck& check : report.checks) {
        text += format("  {:<8} {:<18} {}\n", name_of(check.result), check.name, check.detail);
        if (!check.remedy.empty())
            text += format("  {:<27} {}\n", "", check.remedy);
    }
    if (!host.hooks.empty())
        text += format("\n  These hooks are used, in addition to the scheduler and cgroup "
                       "tracepoints:\n    {}\n",
                       join(host.hooks, "\n    "));
    if (!report.traceable())
        return text + "\nThis node cannot be traced.\n";
    return text + (hides_stalls(host.caveats)
                       ? "\nThe probes work on this node, but its stalls cannot be seen now.\n"
                       : "\nThis node can be traced.\n");
}

} // namespace ts
