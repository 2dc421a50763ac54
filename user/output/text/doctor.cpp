#include "output/text/doctor.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

#include <algorithm>

namespace ts {

bool Checkup::traceable() const {
    return std::ranges::count(checks, Check::Result::failed, &Check::result) == 0;
}

std::string_view name_of(Check::Result result) {
    constexpr std::string_view names[] = {"ok", "warning", "failed"};
    return names[static_cast<std::size_t>(result)];
}

std::string checkup_text(const Checkup& checkup) {
    const Host& host = checkup.host;
    std::string text =
        format("{}: Linux {}, {}, a tick of {}, slices of {}\n\n", printable(host.name),
               printable(host.kernel), show_count(host.cpus, "CPU"), show_duration(host.tick),
               show_duration(host.slice));
    for (const Check& check : checkup.checks) {
        text += format("  {:<8} {:<18} {}\n", name_of(check.result), check.name, check.detail);
        if (!check.remedy.empty())
            text += format("  {:<27} {}\n", "", check.remedy);
    }
    if (!host.hooks.empty())
        text += format("\n  Hooks, beside the scheduler's and cgroups' tracepoints:\n    {}\n",
                       join(host.hooks, "\n    "));
    return text + (checkup.traceable() ? "\nThis node can be traced.\n"
                                       : "\nThis node cannot be traced.\n");
}

} // namespace ts
