#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "capture/capture.hpp"
#include "capture/loader/kernel_btf.hpp"
#include "cli/parser/common_options.hpp"
#include "node/cgroup/cgroups.hpp"
#include "node/host_info.hpp"
#include "output/common/labels.hpp"
#include "output/json/summary.hpp"

#include <algorithm>

namespace ts {
namespace {

struct Settings {
    OutputOptions output;
    ProbeOptions probes;
    std::string host_root;
};

// The checks are the steps that a trace takes, so the two cannot disagree.
bool check(DoctorReport& report, const std::string& name,
           const std::function<std::string()>& step) {
    try {
        report.checks.push_back({name, Check::Result::ok, step(), {}});
        return true;
    } catch (const Error& error) {
        report.checks.push_back({name, Check::Result::failed, error.what(), error.hint()});
        return false;
    }
}

DoctorReport examine(const ProbeOptions& options, const std::string& host_root) {
    DoctorReport report;
    report.host = describe_host(host_root);
    int version = 0;
    check(report, "cpu controller", [&] {
        const CpuMount mount = find_host_mount(host_root);
        version = mount.version;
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
    const auto takes_probes = [&] {
        Probes probes(options);
        report.host = describe_host(probes, version, host_root);
        const CgroupList list = probes.list_cgroups();
        const auto limited = std::ranges::count(list.cgroups, 1, &ts_cgroup::limited);
        return format("loaded and attached; they see {} with a CPU limit",
                      format_count(static_cast<std::uint64_t>(limited), "cgroup"));
    };
    if (check(report, "BTF", has_types) &&
        check(report, "bandwidth control", has_bandwidth_control))
        check(report, "probes", takes_probes);
    for (const std::string& caveat : report.host.caveats)
        report.checks.push_back({"less exact", Check::Result::warning, caveat, {}});
    return report;
}

ExitStatus run(const Settings& settings) {
    Output output(settings.output.path);
    const DoctorReport report = examine(settings.probes, settings.host_root);
    output.write(settings.output.format == Format::json ? doctor_json(report)
                                                        : doctor_text(report));
    output.flush();
    return report.traceable() ? ExitStatus::done : ExitStatus::untraceable;
}

} // namespace

Command doctor_command() {
    const auto settings = std::make_shared<Settings>();
    Command command;
    command.name = "doctor";
    command.summary =
        "Whether this node can be traced, with which hooks, and if not what to change";
    command.add("Node", {host_root_option(settings->host_root)});
    add_output_options(command, settings->output);
    add_probe_options(command, settings->probes);
    command.examples = {{"throttlescope doctor", "check the node; status 3 if it cannot be traced"},
                        {"throttlescope doctor --attach kprobe --json", "check kprobes alone"}};
    command.run = [=] { return run(*settings); };
    return command;
}

} // namespace ts
