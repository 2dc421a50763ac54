#include "output/text/attribution.hpp"
#include "base/text.hpp"
#include "output/common/advice_wording.hpp"
#include "output/json/helpers.hpp"
#include "output/json/summary.hpp"

namespace ts::json {
namespace {

void add_share(Json& json, const Share& share, bool sees_waits) {
    json["cpu_ns"] = ns(share.cpu);
    json["cpu_in_stalled_periods_ns"] = ns(share.cpu_in_stalled_periods);
    json["stalled_ns"] = if_known(sees_waits, ns(share.stalled));
    json["held_ns"] = if_known(sees_waits, ns(share.held));
    json["queued_ns"] = if_known(sees_waits, ns(share.queued));
}

Json parties_json(const Shares& shares, RollUp by, Duration Share::*measure, bool sees_waits) {
    Json list = Json::array();
    for (const Party& party : roll_up(shares, by, measure)) {
        Json& entry = list.emplace_back();
        if (by != RollUp::name)
            entry["pid"] = if_known(party.who.pid != 0, party.who.pid);
        if (by == RollUp::thread)
            entry["tid"] = if_known(party.who.tid != 0, party.who.tid);
        else
            entry["threads"] = if_known(party.threads.has_value(), party.threads.value_or(0));
        entry["comm"] = valid_utf8(party.who.comm);
        add_share(entry, party.share, sees_waits);
    }
    return list;
}

Json& add_cgroup(Json& list, GroupId id, const CgroupShares::Entry& cgroup) {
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
    const Figures& figures = group.figures;
    const Shares& shares = figures.shares;
    const bool sees_waits = summary.host.sees_waits;
    for (const auto& [name, percent] : {std::pair("p50", 50U), {"p99", 99U}, {"max", 100U}})
        json["millicores"][name] = figures.rates.at(percent);
    Json& spikes = json["spikes"];
    spikes["count"] = figures.spike_cpu.count();
    spikes["cpu_p50_ns"] = figures.spike_cpu.at(50);
    spikes["delay_p50_ns"] = figures.spike_delay.at(50);
    spikes["delay_max_ns"] = figures.spike_delay.max();
    add_share(json["threads"], shares.total, sees_waits);

    Json& members = json["members"] = Json::array();
    for (const auto& [id, member] : ranked(shares.members))
        add_share(add_cgroup(members, id, member), member.share, sees_waits);
    Json& rivals = json["rivals"] = Json::array();
    for (const auto& [id, rival] : ranked(shares.rivals))
        add_cgroup(rivals, id, rival)["queued_ns"] = ns(rival.share.queued);
    json["spenders"] = parties_json(shares, RollUp::thread, &Share::cpu, sees_waits);
    json["waiters"] = parties_json(shares, RollUp::thread, &Share::stalled, sees_waits);
    json["by_process"] = parties_json(shares, RollUp::process, &Share::cpu, sees_waits);
    json["by_name"] = parties_json(shares, RollUp::name, &Share::cpu, sees_waits);
    Json& worst = json["worst_stalls"] = Json::array();
    for (const DatedStall& stall : figures.worst_stalls)
        worst.push_back(stall_json(stall));

    const Explanation explanation = explain(group, summary);
    Json& verdict = json["verdict"];
    verdict["kind"] = name_of(explanation.verdict);
    verdict["meaning"] = explanation.meaning;
    verdict["evidence"] = explanation.evidence;
    verdict["advice"] = explanation.advice;
}

} // namespace ts::json

std::string ts::close_up_json(const CloseUp& close_up, bool sees_waits) {
    using namespace json;
    Json json = object("close_up");
    add(json, close_up.group);
    json["stall"] = stall_json(close_up.stall);
    json["periods"] = list_json(close_up.moments.periods);
    json["grants"] = list_json(close_up.moments.grants);
    json["throttles"] = list_json(close_up.moments.throttles);
    json["spenders"] = parties_json(close_up.ran, RollUp::thread, &Share::cpu, sees_waits);
    json["waiters"] = parties_json(close_up.waited, RollUp::thread, &Share::stalled, sees_waits);
    return line(json);
}
