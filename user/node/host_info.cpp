#include "node/host_info.hpp"

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "node/rooted_fs.hpp"

#include <linux/capability.h>
#include <sys/utsname.h>

#include <cerrno>
#include <ctime>

namespace ts {
namespace {

bool has_tracing_capabilities(std::string_view status) {
    const std::string_view digits = value_of(status, "CapEff");
    std::uint64_t effective = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), effective, 16);
    const auto has = [&](unsigned capability) { return (effective >> capability & 1U) != 0; };
    return has(CAP_SYS_ADMIN) || (has(CAP_BPF) && has(CAP_PERFMON));
}

bool in_user_namespace(const std::string& root) {
    const auto map = read_file(root + "/proc/self/uid_map");
    return map && map->find("4294967295") == std::string::npos;
}

} // namespace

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

} // namespace

// The coarse clock advances once per tick, so its resolution is the length of a tick.
Duration tick_length() {
    timespec tick{};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return Duration(tick.tv_nsec);
}

Host describe_host(const std::string& host_root) {
    Host host = describe_own_host();
    if (host_root.empty())
        return host;
    // A container has its own host name, and /proc shows that name too, so /etc/hostname is read.
    const RootedFs root(host_root);
    const auto override_from_file = [&](std::string& value, const char* path) {
        const std::string text = root.read(path, 256).value_or("");
        if (!trim(text).empty())
            value = trim(text);
    };
    override_from_file(host.name, "/etc/hostname");
    override_from_file(host.kernel, "/proc/sys/kernel/osrelease");
    if (const auto online =
            parse_cpu_list(root.read("/sys/devices/system/cpu/online", 4096).value_or(""));
        !online.empty())
        host.cpus = static_cast<Cpu>(online.size());
    return host;
}

Denial explain_denial(const std::string& root) {
    const std::string status = read_file(root + "/proc/self/status").value_or("");
    if (!has_tracing_capabilities(status))
        return {"this process needs both CAP_BPF and CAP_PERFMON, or else CAP_SYS_ADMIN",
                "Run it as root (sudo), or in a container that has those capabilities."};
    if (in_user_namespace(root))
        return {"this process is root only inside a user namespace",
                "Run it as the node's own root, not in a rootless container."};
    if (read_file(root + "/sys/kernel/security/lockdown").value_or("").find("[confidentiality]") !=
        std::string::npos)
        return {"the kernel is locked down in confidentiality mode",
                "Tracing needs a kernel booted with lockdown=integrity or with no lockdown."};
    if (value_of(status, "Seccomp") == "2")
        return {"a seccomp filter is active, and it may block bpf() or perf_event_open()",
                "Run it under a seccomp profile that allows those two system calls."};
    return {"this process has the required capabilities, so a kernel security policy must be "
            "blocking it",
            "Ask the node's administrator whether BPF tracing can be allowed."};
}

} // namespace ts
