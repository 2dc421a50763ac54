#include "view/json.hpp"

#include "base/text.hpp"
#include "base/units.hpp"
#include "view/words.hpp"

#include <nlohmann/json.hpp>

namespace ts {
namespace {

using Json = nlohmann::ordered_json;

std::int64_t ns(Duration duration) {
    return duration.count();
}

template <typename Clock> std::int64_t ns(std::chrono::time_point<Clock, Duration> time) {
    return time.time_since_epoch().count();
}

std::int64_t us(Duration duration) {
    return std::chrono::duration_cast<std::chrono::microseconds>(duration).count();
}

template <typename Value> Json if_known(bool known, Value value) {
    return known ? Json(value) : Json();
}

// All ASCII, so that no name can act on the terminal of someone who prints the line.
std::string line(const Json& json) {
    return json.dump(-1, ' ', true) + "\n";
}

Json object(std::string_view type) {
    Json json;
    json["schema"] = 1;
    json["type"] = type;
    return json;
}

void add_identity(Json& json, const GroupInfo& group) {
    json["path"] = valid_utf8(group.identity.path);
    json["id"] = group.id;
    json["name"] = valid_utf8(group.identity.name);
}

void add_limit(Json& json, const Limit& limit) {
    json["quota_us"] = if_known(limit.quota.has_value(), us(limit.quota.value_or(Duration())));
    json["period_us"] = us(limit.period);
    json["burst_us"] = us(limit.burst);
}

void add_losses(Json& json, const Losses& lost) {
    json["events"] = lost.events;
    json["groups"] = lost.groups;
    json["probe_misses"] = lost.probe_misses;
}

Json moment(std::string_view type, const GroupInfo* group, Time time, Duration unix_offset,
            const char* field = "time_ns") {
    Json json = object(type);
    if (group != nullptr)
        add_identity(json, *group);
    json["unix_ns"] = ns(time + unix_offset);
    json[field] = ns(time);
    return json;
}

template <typename Finding>
Json stretch(std::string_view type, const GroupInfo& group, const Finding& finding,
             Duration unix_offset) {
    Json json = moment(type, &group, finding.start, unix_offset, "start_ns");
    json["end_ns"] = ns(finding.end);
    if (finding.cut)
        json["cut"] = true;
    return json;
}

template <typename Bound> Json buckets_json(const Buckets& buckets, const char* key, Bound bound) {
    Json list = Json::array();
    std::size_t index = buckets.first();
    for (const std::uint64_t count : buckets.counts()) {
        Json& bucket = list.emplace_back();
        bucket[key] = bound(index++);
        bucket["count"] = count;
    }
    return list;
}

Json duration_buckets(const Buckets& buckets) {
    return buckets_json(buckets, "le_ns", [](std::size_t i) { return ns(duration_bound(i)); });
}

Json lengths_json(const Lengths& lengths) {
    Json json;
    json["count"] = lengths.whole.count();
    json["open"] = lengths.open;
    json["total_ns"] = ns(lengths.total);
    json["p50_ns"] = ns(lengths.at(50));
    json["p99_ns"] = ns(lengths.at(99));
    json["max_ns"] = lengths.whole.max();
    json["buckets"] = duration_buckets(lengths.buckets);
    return json;
}

void add_traffic(Json& json, const Traffic& traffic) {
    json["throttles"]["count"] = traffic.throttles;
    json["throttles"]["kernel_ns"] = ns(traffic.kernel_time);
    Json& grants = json["grants"];
    grants["count"] = traffic.grants();
    grants["slices"] = traffic.slices;
    grants["refills"] = traffic.refills;
    grants["returns"] = traffic.returns;
    grants["granted_ns"] = ns(traffic.granted);
    grants["returned_ns"] = ns(traffic.returned);
}

Json group_json(const GroupSummary& group, Duration elapsed) {
    const Figures& figures = group.figures;
    Json json;
    add_identity(json, group.info);
    json["labels"] = Json::object();
    add_limit(json, group.info.limit);
    json["removed"] = group.removed;
    json["usage_ns"] = ns(figures.usage);
    json["periods"] = figures.periods;
    json["throttled_periods"] = figures.throttled_periods;
    json["stalled_periods"] = figures.stalled_periods;
    json["starved_periods"] = figures.starved_periods;
    json["stalled_share"] = ratio(figures.stalls.total, elapsed);
    json["stalls"] = lengths_json(figures.stalls);
    json["stops"] = lengths_json(figures.stops);
    add_traffic(json, figures.traffic());
    json["grants"]["buckets"] = duration_buckets(figures.grant_sizes);

    const Percentiles& runnable = figures.runnable_at_stall;
    json["runnable"]["p50"] = if_known(runnable.count() > 0, runnable.at(50));
    json["runnable"]["max"] = figures.max_runnable;
    json["runnable"]["buckets"] = buckets_json(figures.runnable_buckets, "le", count_bound);
    json["dry_after"]["buckets"] = buckets_json(figures.dry_after, "le_share", share_bound);
    json["period_use"]["buckets"] = buckets_json(figures.period_use, "le_share", share_bound);

    Json& queues = json["per_cpu"] = Json::array();
    for (Cpu cpu = 0; cpu < figures.by_cpu.size(); ++cpu) {
        const Traffic& traffic = figures.by_cpu[cpu];
        if (traffic.grants() + traffic.throttles == 0)
            continue;
        queues.emplace_back()["cpu"] = cpu;
        add_traffic(queues.back(), traffic);
    }
    return json;
}

void add_host(Json& json, const Host& host, bool model_known = true) {
    json["host"] = valid_utf8(host.name);
    json["kernel"] = valid_utf8(host.kernel);
    json["model"] = if_known(model_known, name_of(host.model));
    json["cpus"] = host.cpus;
    json["hooks"] = host.hooks;
    json["caveats"] = host.caveats;
}

Json command_json(const CommandResult& command) {
    Json json;
    for (const std::string& argument : command.arguments)
        json["argv"].push_back(valid_utf8(argument));
    json["exit_status"] =
        if_known(command.exit_status.has_value(), command.exit_status.value_or(0));
    json["signal"] = if_known(command.signal.has_value(), command.signal.value_or(0));
    json["ended_by_tracer"] = command.ended_by_tracer;
    return json;
}

} // namespace

std::string summary_json(const Summary& summary, std::string_view type, std::size_t top) {
    Json json = object(type);
    add_host(json, summary.host);
    json["start_ns"] = ns(summary.start);
    json["start_unix_ns"] = ns(summary.wall_start);
    json["duration_ns"] = ns(summary.duration);
    json["complete"] = summary.complete();
    add_losses(json["lost"], summary.lost);
    if (summary.command)
        json["command"] = command_json(*summary.command);
    Json& groups = json["groups"] = Json::array();
    for (std::size_t i = 0; i < std::min(top, summary.groups.size()); ++i)
        groups.push_back(group_json(summary.groups[i], summary.duration));
    return line(json);
}

std::string checkup_json(const Checkup& checkup) {
    Json json = object("doctor");
    json["traceable"] = checkup.traceable();
    add_host(json, checkup.host, checkup.model_known);
    for (const Check& check : checkup.checks) {
        Json& entry = json["checks"].emplace_back();
        entry["name"] = check.name;
        entry["result"] = name_of(check.result);
        entry["detail"] = valid_utf8(check.detail);
        entry["remedy"] = if_known(!check.remedy.empty(), valid_utf8(check.remedy));
    }
    return line(json);
}

std::string event_json(const GroupInfo& group, const Throttle& throttle, Duration unix_offset) {
    Json json = stretch("throttle", group, throttle, unix_offset);
    json["cpu"] = throttle.cpu;
    json["kernel_ns"] = ns(throttle.kernel_time);
    json["runnable"] = if_known(throttle.runnable.has_value(), throttle.runnable.value_or(0));
    return line(json);
}

std::string event_json(const GroupInfo& group, const Stall& stall, Duration unix_offset) {
    Json json = stretch("stall", group, stall, unix_offset);
    json["stopped_ns"] = ns(stall.stopped);
    json["cpus"] = stall.cpus;
    json["runnable"] = stall.runnable;
    return line(json);
}

std::string event_json(const GroupInfo& group, const Stop& stop, Duration unix_offset) {
    return line(stretch("stop", group, stop, unix_offset));
}

std::string event_json(const GroupInfo& group, const Grant& grant, Duration unix_offset) {
    Json json = moment("grant", &group, grant.time, unix_offset);
    json["cpu"] = grant.cpu;
    json["kind"] = name_of(grant.kind);
    json["amount_ns"] = ns(grant.amount);
    return line(json);
}

std::string event_json(const GroupInfo& group, const Period& period, Duration unix_offset) {
    Json json = stretch("period", group, period, unix_offset);
    json["kind"] = name_of(period.kind);
    json["budget_ns"] = if_known(!period.cut, ns(period.budget));
    json["used_ns"] = ns(period.used);
    json["granted_ns"] = ns(period.granted);
    json["returned_ns"] = ns(period.returned);
    json["stranded_ns"] = if_known(!period.cut, ns(period.stranded));
    json["peak_runnable"] = period.peak_runnable;
    json["dry_after_ns"] =
        if_known(period.dry_after.has_value(), ns(period.dry_after.value_or(Duration())));
    json["periods"] = period.kernel_periods;
    json["throttled_periods"] = period.kernel_throttled_periods;
    json["limit_written"] = period.limit_written;
    return line(json);
}

std::string limit_json(const GroupInfo& group, Time time, Duration unix_offset) {
    Json json = moment("limit", &group, time, unix_offset);
    add_limit(json, group.limit);
    return line(json);
}

std::string loss_json(Time time, const Losses& lost, Duration unix_offset) {
    Json json = moment("loss", nullptr, time, unix_offset);
    add_losses(json, lost);
    return line(json);
}

} // namespace ts
