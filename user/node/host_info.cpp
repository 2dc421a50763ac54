#include "node/host_info.hpp"

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "domain/caveats.hpp"
#include "node/rooted_fs.hpp"
#include "node/sched_ext.hpp"

#include <sys/utsname.h>

#include <cerrno>
#include <cstdlib>
#include <ctime>

namespace ts {

std::vector<Cpu> parse_cpu_list(std::string_view list) {
    std::vector<Cpu> cpus;
    for (const std::string_view range : split(trim(list), ',')) {
        const auto ends = split(range, '-');
        const auto first = ends.empty() ? std::nullopt : to_integer<std::uint16_t>(ends.front());
        const auto last = ends.empty() ? std::nullopt : to_integer<std::uint16_t>(ends.back());
        if (!first || !last)
            return {};
        for (Cpu cpu = *first; cpu <= *last; ++cpu)
            cpus.push_back(cpu);
    }
    return cpus;
}

std::vector<Cpu> list_cpus(std::string_view which, const std::string& root) {
    const std::string path = format("{}/sys/devices/system/cpu/{}", root, which);
    errno = EINVAL;
    std::vector<Cpu> cpus = parse_cpu_list(read_file(path).value_or(""));
    if (cpus.empty())
        throw Error(ExitStatus::untraceable, with_reason("cannot read " + path, errno),
                    "Mount sysfs on /sys.");
    return cpus;
}

Duration bandwidth_slice(const std::string& root) {
    constexpr int kernel_default_us = 5000;
    const auto text = read_file(root + "/proc/sys/kernel/sched_cfs_bandwidth_slice_us");
    return std::chrono::microseconds(
        to_integer<int>(trim(text.value_or(""))).value_or(kernel_default_us));
}

namespace {

Host describe_own_host() {
    utsname names{};
    uname(&names);
    Host host;
    host.name = names.nodename;
    host.kernel = names.release;
    host.cpus = static_cast<Cpu>(list_cpus("online").size());
    host.slice = bandwidth_slice();
    host.tick = tick_length();
    return host;
}

void describe_from_files(Host& host, const RootedFs& root) {
    const auto override_from_file = [&](std::string& value, const char* path) {
        const std::string text = root.read(path, 256).value_or("");
        if (!trim(text).empty())
            value = trim(text);
    };
    // A container has its own host name, and /proc shows that name too, so /etc/hostname is read.
    override_from_file(host.name, "/etc/hostname");
    override_from_file(host.kernel, "/proc/sys/kernel/osrelease");
    if (const auto online =
            parse_cpu_list(root.read("/sys/devices/system/cpu/online", 4096).value_or(""));
        !online.empty())
        host.cpus = static_cast<Cpu>(online.size());
}

// A pod has only a few of the host's files under its --host-root, but it runs on the same kernel.
std::vector<std::string> scheduler_caveats(const std::string& host_root) {
    const RootedFs root(host_root);
    const RootedFs own_root("");
    std::vector<std::string> caveats;
    // Only kernels with Alibaba's version of CPU burst have this switch.
    constexpr const char* burst_switch = "/proc/sys/kernel/sched_cfs_bw_burst_enabled";
    if (root.read(burst_switch, 256) || own_root.read(burst_switch, 256))
        caveats.emplace_back(vendor_bandwidth_caveat);
    if (is_sched_ext_in_use(root).value_or(is_sched_ext_in_use(own_root).value_or(false)))
        caveats.emplace_back(sched_ext_caveat);
    return caveats;
}

} // namespace

// The coarse clock advances once per tick, so its resolution is the length of a tick.
Duration tick_length() {
    timespec tick{};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return Duration(tick.tv_nsec);
}

Host describe_host(const std::string& host_root) {
    Host host = describe_own_host();
    if (!host_root.empty())
        describe_from_files(host, RootedFs(host_root));
    host.caveats = scheduler_caveats(host_root);
    // Some node systems have no /etc/hostname, so a pod is told the name of its node.
    if (const char* name = std::getenv("THROTTLESCOPE_NODE_NAME"); name != nullptr && *name != '\0')
        host.name = name;
    return host;
}

} // namespace ts
