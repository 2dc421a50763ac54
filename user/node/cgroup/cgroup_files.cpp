#include "node/cgroup/cgroup_files.hpp"

#include "base/clock.hpp"
#include "base/text.hpp"
#include "domain/cgroup_path.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

namespace ts {
namespace {

using std::chrono::microseconds;

constexpr std::size_t max_bytes = 64U << 10U;

std::string read_cgroup_file(const Fd& directory, const char* name) {
    return read_all(Fd(openat(directory.get(), name, O_RDONLY | O_CLOEXEC)), max_bytes)
        .value_or("");
}

// The upper bound prevents overflow. The values that the kernel writes are far below it.
std::optional<Duration> parse_microseconds(std::string_view text) {
    const auto number = to_integer<std::int64_t>(trim(text));
    return number >= 0 && *number < INT64_MAX / 1000
               ? std::optional<Duration>(microseconds(*number))
               : std::nullopt;
}

Fd open_directory(int parent, const std::string& path) {
    return Fd(openat(parent, path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

std::vector<std::string> subdirectories_of(const Fd& directory) {
    std::vector<std::string> names = names_in(directory, true);
    std::ranges::sort(names);
    return names;
}

void walk(const Fd& directory, const std::string& path, const CgroupVisitor& visit) {
    struct stat status {};
    // A directory with two links has no subdirectories. This check saves listing some fifty files.
    if (!directory || fstat(directory.get(), &status) != 0 ||
        !visit({status.st_ino, path}, directory) || status.st_nlink == 2)
        return;
    const std::string prefix = path == "/" ? path : path + "/";
    for (const std::string& name : subdirectories_of(directory))
        walk(open_directory(directory.get(), name), prefix + name, visit);
}

} // namespace

void walk_cgroups(const CpuMount& mount, const std::string& top, const CgroupVisitor& visit) {
    if (is_within(top, mount.top))
        walk(open_directory(AT_FDCWD, directory_of(mount, top)), top, visit);
}

std::optional<Limit> read_quota(const Fd& directory, int version) {
    const std::string text = version == 2 ? read_cgroup_file(directory, "cpu.max")
                                          : read_cgroup_file(directory, "cpu.cfs_quota_us") + " " +
                                                read_cgroup_file(directory, "cpu.cfs_period_us");
    const auto words = split(text, ' ');
    const auto period = words.size() == 2 ? parse_microseconds(words[1]) : std::nullopt;
    if (period <= Duration())
        return std::nullopt;
    Limit limit{parse_microseconds(words[0]), *period, {}};
    if (limit.quota <= Duration())
        limit.quota.reset();
    return limit;
}

std::optional<Limit> read_limit(const Fd& directory, int version) {
    std::optional<Limit> limit = read_quota(directory, version);
    const char* burst_file = version == 2 ? "cpu.max.burst" : "cpu.cfs_burst_us";
    if (limit && limit->quota)
        limit->burst =
            parse_microseconds(read_cgroup_file(directory, burst_file)).value_or(Duration());
    return limit;
}

std::optional<std::uint32_t> read_weight(const Fd& directory, int version) {
    return to_integer<std::uint32_t>(
        trim(read_cgroup_file(directory, version == 2 ? "cpu.weight" : "cpu.shares")));
}

std::vector<std::uint32_t> read_processes(const Fd& directory) {
    const std::string text = read_cgroup_file(directory, "cgroup.procs");
    std::vector<std::uint32_t> pids;
    // Only the start of a long list is read, so its last line may be truncated.
    for (const std::string_view line :
         split(std::string_view(text).substr(0, text.size() < max_bytes ? text.size()
                                                                        : text.rfind('\n')),
               '\n')) {
        if (const auto pid = to_integer<std::uint32_t>(line))
            pids.push_back(*pid);
    }
    std::ranges::sort(pids);
    return pids;
}

std::optional<CpuStat> read_counters(const CpuMount& mount, const Cgroup& cgroup) {
    const Fd directory = open_directory(AT_FDCWD, directory_of(mount, cgroup.path));
    struct stat status {};
    const std::string text = read_cgroup_file(directory, "cpu.stat");
    if (text.empty() || fstat(directory.get(), &status) != 0 || status.st_ino != cgroup.id)
        return std::nullopt;
    const auto count = [&](const char* key) {
        return to_integer<std::int64_t>(value_of(text, key)).value_or(0);
    };
    CpuStat counters{parse_microseconds(value_of(text, "usage_usec")),
                     static_cast<std::uint64_t>(count("nr_periods")),
                     static_cast<std::uint64_t>(count("nr_throttled")),
                     Duration(count("throttled_time")) + microseconds(count("throttled_usec")),
                     now().time_since_epoch()};
    if (mount.version == 1) {
        // When cpuacct is mounted separately, container runtimes create the same paths in it.
        CpuMount cpuacct_mount = mount;
        cpuacct_mount.point += "acct";
        std::string usage = read_cgroup_file(directory, "cpuacct.usage");
        if (usage.empty())
            usage =
                read_file(directory_of(cpuacct_mount, cgroup.path) + "/cpuacct.usage").value_or("");
        if (const auto nanoseconds = to_integer<std::int64_t>(trim(usage)))
            counters.usage = Duration(*nanoseconds);
    }
    return counters;
}

} // namespace ts
