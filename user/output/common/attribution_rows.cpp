#include "output/common/attribution_rows.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace ts {

std::vector<Row> thread_rows(const std::vector<ThreadGroup>& threads, bool measures_waits) {
    constexpr std::size_t max_rows = 10;
    const auto id = [](std::uint32_t number) {
        return number != 0 ? std::to_string(number) : "many";
    };
    const auto wait = [&](Duration length) {
        return measures_waits ? format_duration(length) : "?";
    };
    std::vector<Row> rows{
        {"thread", "pid", "tid", "CPU time", "in stalled periods", "stalled", "run queue"}};
    for (std::size_t i = 0; i < std::min(max_rows, threads.size()); ++i) {
        const auto& [thread, count, times] = threads[i];
        rows.push_back({printable(thread.comm), id(thread.pid), id(thread.tid),
                        format_duration(times.cpu), format_duration(times.cpu_in_stalled_periods),
                        wait(times.stalled), wait(times.run_queue_wait)});
    }
    if (threads.size() > max_rows)
        rows.push_back({format("and {} more", threads.size() - max_rows)});
    return rows;
}

std::vector<std::string> largest_thread_groups(const Attribution& attribution,
                                               Duration ThreadTimes::*measure,
                                               std::string_view verb, std::string_view whole) {
    constexpr std::size_t max_names = 3;
    const std::vector<ThreadGroup> thread_groups = roll_up(attribution, RollUp::name, measure);
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < std::min(max_names, thread_groups.size()); ++i) {
        const auto& [thread, count, times] = thread_groups[i];
        const std::string name = quote(thread.comm);
        parts.push_back(format("{} {} {} ({}{})",
                               !count       ? format("many {} threads", name)
                               : *count > 1 ? format("{} {} threads", *count, name)
                                            : "thread " + name,
                               verb, format_duration(times.*measure),
                               format_percent(ratio(times.*measure, attribution.total.*measure)),
                               i == 0 ? format(" of {}", whole) : ""));
    }
    return parts;
}

std::string cgroup_name(GroupId id, const CgroupTimes::Entry& cgroup) {
    if (!cgroup.identity)
        return id == 0 ? "other" : format("cgroup {}", id);
    return cgroup.identity->path == "/" ? std::string(root_cgroup_name) : cgroup.identity->name;
}

} // namespace ts
