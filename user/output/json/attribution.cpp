// The threads, cgroups and stalls that a group's object lists.
#include "base/text.hpp"
#include "output/common/attribution_rows.hpp"
#include "output/json/helpers.hpp"
#include "output/json/objects.hpp"

namespace ts::json {
namespace {

Json thread_groups_json(const Attribution& attribution, RollUp by, Duration ThreadTimes::*measure,
                        bool measures_waits) {
    Json list = Json::array();
    for (const ThreadGroup& thread_group : roll_up(attribution, by, measure)) {
        Json& entry = list.emplace_back();
        if (by != RollUp::name)
            entry["pid"] = if_known(thread_group.thread.pid != 0, thread_group.thread.pid);
        if (by == RollUp::thread)
            entry["tid"] = if_known(thread_group.thread.tid != 0, thread_group.thread.tid);
        else
            entry["threads"] =
                if_known(thread_group.threads.has_value(), thread_group.threads.value_or(0));
        entry["comm"] = valid_utf8(thread_group.thread.comm);
        add(entry, ThreadResult{thread_group.times, measures_waits});
    }
    return list;
}

Json& add_cgroup(Json& list, GroupId id, const CgroupTimes::Entry& cgroup) {
    Json& entry = list.emplace_back();
    entry["path"] = cgroup.identity ? Json(valid_utf8(cgroup.identity->path)) : Json();
    entry["id"] = if_known(id != 0, id);
    entry["name"] = valid_utf8(cgroup.identity ? cgroup.identity->name : cgroup_name(id, cgroup));
    return entry;
}

Json stall_json(const DatedStall& dated) {
    Json json;
    json["number"] = dated.number;
    json["unix_ns"] = ns(dated.wall_start);
    add(json, dated.stall);
    return json;
}

template <typename Result> Json list_json(const std::vector<Result>& results) {
    Json list = Json::array();
    for (const Result& result : results)
        add(list.emplace_back(), result);
    return list;
}

} // namespace

void add_attribution(Json& json, const GroupSummary& group, bool measures_waits) {
    const GroupStats& stats = group.stats;
    const Attribution& attribution = stats.attribution;
    Json& members = json["members"] = Json::array();
    for (const auto& [id, member] : ranked(attribution.members))
        add(add_cgroup(members, id, member), ThreadResult{member.times, measures_waits});
    Json& neighbours = json["rivals"] = Json::array();
    for (const auto& [id, neighbour] : ranked(attribution.neighbours))
        add_cgroup(neighbours, id, neighbour)["queued_ns"] = ns(neighbour.times.run_queue_wait);
    json["spenders"] =
        thread_groups_json(attribution, RollUp::thread, &ThreadTimes::cpu, measures_waits);
    json["waiters"] =
        thread_groups_json(attribution, RollUp::thread, &ThreadTimes::stalled, measures_waits);
    json["by_process"] =
        thread_groups_json(attribution, RollUp::process, &ThreadTimes::cpu, measures_waits);
    json["by_name"] =
        thread_groups_json(attribution, RollUp::name, &ThreadTimes::cpu, measures_waits);
    Json& worst = json["worst_stalls"] = Json::array();
    for (const DatedStall& stall : stats.worst_stalls)
        worst.push_back(stall_json(stall));
}

} // namespace ts::json

std::string ts::stall_detail_json(const StallDetail& detail, bool measures_waits) {
    using namespace json;
    Json json = object("close_up");
    add(json, detail.group);
    json["stall"] = stall_json(detail.stall);
    json["periods"] = list_json(detail.events.periods);
    json["grants"] = list_json(detail.events.grants);
    json["throttles"] = list_json(detail.events.throttles);
    json["spenders"] =
        thread_groups_json(detail.ran, RollUp::thread, &ThreadTimes::cpu, measures_waits);
    json["waiters"] =
        thread_groups_json(detail.waited, RollUp::thread, &ThreadTimes::stalled, measures_waits);
    return line(json);
}
