#include "output/text/attribution.hpp"
#include "base/text.hpp"
#include "output/common/advice_wording.hpp"
#include "output/json/helpers.hpp"
#include "output/json/summary.hpp"

namespace ts::json {
namespace {

void add_share(Json& json, const ThreadTimes& share, bool sees_waits) {
    json["cpu_ns"] = ns(share.cpu);
    json["cpu_in_stalled_periods_ns"] = ns(share.cpu_in_stalled_periods);
    json["stalled_ns"] = if_known(sees_waits, ns(share.stalled));
    json["held_ns"] = if_known(sees_waits, ns(share.other_limit_wait));
    json["queued_ns"] = if_known(sees_waits, ns(share.run_queue_wait));
}

Json thread_groups_json(const Attribution& attribution, RollUp by, Duration ThreadTimes::*measure,
                        bool sees_waits) {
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
        add_share(entry, thread_group.times, sees_waits);
    }
    return list;
}

Json& add_cgroup(Json& list, GroupId id, const CgroupTimes::Entry& cgroup) {
    Json& entry = list.emplace_back();
    entry["path"] = cgroup.identity ? Json(valid_utf8(cgroup.identity->path)) : Json();
    entry["id"] = if_known(id != 0, id);
    entry["name"] = valid_utf8(cgroup.identity ? cgroup.identity->name : name_of(id, cgroup));
    return entry;
}

Json stall_json(const DatedStall& dated) {
    Json json;
    json["number"] = dated.number;
    json["unix_ns"] = ns(dated.wall_start);
    add(json, dated.stall);
    return json;
}

template <typename Finding> Json list_json(const std::vector<Finding>& findings) {
    Json list = Json::array();
    for (const Finding& finding : findings)
        add(list.emplace_back(), finding);
    return list;
}

} // namespace

void add_explanation(Json& json, const GroupSummary& group, const Summary& summary) {
    const GroupStats& stats = group.stats;
    const Attribution& attribution = stats.attribution;
    const bool sees_waits = summary.host.sees_waits;
    for (const auto& [name, percent] : {std::pair("p50", 50U), {"p99", 99U}, {"max", 100U}})
        json["millicores"][name] = stats.rates.at(percent);
    Json& spikes = json["spikes"];
    spikes["count"] = stats.episode_cpu.count();
    spikes["cpu_p50_ns"] = stats.episode_cpu.at(50);
    spikes["delay_p50_ns"] = stats.episode_delay.at(50);
    spikes["delay_max_ns"] = stats.episode_delay.max();
    add_share(json["threads"], attribution.total, sees_waits);

    Json& members = json["members"] = Json::array();
    for (const auto& [id, member] : ranked(attribution.members))
        add_share(add_cgroup(members, id, member), member.times, sees_waits);
    Json& neighbours = json["rivals"] = Json::array();
    for (const auto& [id, neighbour] : ranked(attribution.neighbours))
        add_cgroup(neighbours, id, neighbour)["queued_ns"] = ns(neighbour.times.run_queue_wait);
    json["spenders"] =
        thread_groups_json(attribution, RollUp::thread, &ThreadTimes::cpu, sees_waits);
    json["waiters"] =
        thread_groups_json(attribution, RollUp::thread, &ThreadTimes::stalled, sees_waits);
    json["by_process"] =
        thread_groups_json(attribution, RollUp::process, &ThreadTimes::cpu, sees_waits);
    json["by_name"] = thread_groups_json(attribution, RollUp::name, &ThreadTimes::cpu, sees_waits);
    Json& worst = json["worst_stalls"] = Json::array();
    for (const DatedStall& stall : stats.worst_stalls)
        worst.push_back(stall_json(stall));

    const Explanation explanation = explain(group, summary);
    Json& verdict = json["verdict"];
    verdict["kind"] = name_of(explanation.verdict);
    verdict["meaning"] = explanation.meaning;
    verdict["evidence"] = explanation.evidence;
    verdict["advice"] = explanation.advice;
}

} // namespace ts::json

std::string ts::stall_detail_json(const StallDetail& detail, bool sees_waits) {
    using namespace json;
    Json json = object("close_up");
    add(json, detail.group);
    json["stall"] = stall_json(detail.stall);
    json["periods"] = list_json(detail.events.periods);
    json["grants"] = list_json(detail.events.grants);
    json["throttles"] = list_json(detail.events.throttles);
    json["spenders"] =
        thread_groups_json(detail.ran, RollUp::thread, &ThreadTimes::cpu, sees_waits);
    json["waiters"] =
        thread_groups_json(detail.waited, RollUp::thread, &ThreadTimes::stalled, sees_waits);
    return line(json);
}
