#include "app/commands/doctor.hpp"

#include "app/stack_feed.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "capture/capture.hpp"
#include "capture/loader/kernel_btf.hpp"
#include "capture/stacks/sample_interval.hpp"
#include "domain/caveats.hpp"
#include "domain/enum_names.hpp"
#include "node/cgroup/cgroups.hpp"
#include "node/cgroup/own_limit.hpp"
#include "node/host_info.hpp"
#include "output/format.hpp"

#include <algorithm>

namespace ts {
namespace {

// Each check runs a step that tracing also runs, so the doctor and the tracer cannot disagree.
bool check(DoctorReport& report, const std::string& name,
           const std::function<std::string()>& step) {
    try {
        report.checks.push_back({name, CheckResult::ok, step(), {}});
        return true;
    } catch (const Error& error) {
        report.checks.push_back({name, CheckResult::failed, error.what(), error.hint()});
        return false;
    }
}

DoctorReport run_checks(const ProbeOptions& options, const std::string& host_root) {
    DoctorReport report;
    report.host = describe_host(host_root);
    int version = 0;
    std::string root_of_proc;
    std::vector<DoctorCheck> warnings;
    check(report, "cpu controller", [&] {
        const CpuMount mount = find_host_mount(host_root);
        version = mount.version;
        root_of_proc = mount.root;
        if (const auto warning = own_limit_warning(mount))
            warnings.push_back({"own limit", CheckResult::warning, *warning, {}});
        return format("cgroup v{}, at {}", version, printable(mount.point));
    });

    std::optional<KernelTypes> types;
    const auto has_types = [&] {
        types = KernelTypes::load();
        return "the kernel describes its types";
    };
    const auto has_bandwidth_control = [&] {
        require_bandwidth_control(*types);
        report.host.model = detect_model(*types);
        report.model_known = true;
        return format("{} throttling", name_of(report.host.model));
    };
    const auto accepts_probes = [&] {
        Probes probes(options);
        report.host = describe_host(probes, version, host_root);
        // Tracing leaves this check out, because the kernel's symbols are slow to read.
        for (const std::string& function :
             split_functions(probes.plan(), read_file("/proc/kallsyms").value_or("")))
            warnings.push_back(
                {"split function", CheckResult::warning,
                 format("the compiler has split {}, so its hook can miss calls", function),
                 format("Trace with --avoid {}, which uses a fallback hook.", function)});
        const CgroupList list = probes.list_cgroups();
        const auto limited = std::ranges::count(list.cgroups, 1, &ts_cgroup::limited);
        return format("loaded and attached, with {}; they see {} with a CPU limit",
                      probes.reads_directly() ? "direct reads" : "reads through a helper",
                      format_count(static_cast<std::uint64_t>(limited), "cgroup"));
    };
    const auto accepts_request_probes = [&] {
        ProbeOptions with_requests = options;
        with_requests.requests = true;
        const Probes probes(with_requests);
        std::string text = "the probes of --requests loaded and attached";
        for (const std::string& caveat : probes.plan().caveats) {
            if (std::ranges::count(report.host.caveats, caveat) == 0)
                text += ", but " + caveat;
        }
        return text;
    };
    const auto accepts_sampling = [&] {
        ProbeOptions with_stacks = options;
        with_stacks.stack_rate = default_stack_rate;
        const Probes probes(with_stacks);
        std::string text = "the timers of --stacks started";
        if (const auto obstacle = obstacle_to_program_names(root_of_proc))
            return text + ", but " + *obstacle;
        if (const auto obstacle =
                obstacle_to_kernel_names(symbols::KernelSymbols("/proc/kallsyms")))
            return text + ", but " + *obstacle;
        return text;
    };
    if (check(report, "BTF", has_types) &&
        check(report, "bandwidth control", has_bandwidth_control) &&
        check(report, "probes", accepts_probes)) {
        // A node can be traced without these two.
        if (!check(report, "requests", accepts_request_probes))
            report.checks.back().result = CheckResult::warning;
        if (!check(report, "stacks", accepts_sampling))
            report.checks.back().result = CheckResult::warning;
    }
    for (const std::string& caveat : report.host.caveats)
        report.checks.push_back(
            {hides_stalls(caveat) ? "scheduler" : "less exact", CheckResult::warning, caveat, {}});
    report.checks.insert(report.checks.end(), warnings.begin(), warnings.end());
    return report;
}

} // namespace

ExitStatus run_doctor(const DoctorOptions& options) {
    check_destinations({}, options.output);
    Output output(options.output.path);
    const DoctorReport report = run_checks(options.probes, options.host_root);
    output.write_and_flush(options.output.format->doctor(report, output.adapt({})));
    return report.traceable() ? ExitStatus::done : ExitStatus::untraceable;
}

} // namespace ts
