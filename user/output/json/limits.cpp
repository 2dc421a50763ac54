#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/labels.hpp"
#include "output/json/helpers.hpp"
#include "output/json/objects.hpp"

namespace ts {
namespace {

using namespace json;
using std::chrono::microseconds;

GroupInfo info_of(const CgroupReading& cgroup) {
    return {cgroup.id, cgroup.identity, cgroup.limit};
}

Json millicores_json(const Limit& limit) {
    return if_known(limit.quota.has_value(),
                    std::llround(1000 * ratio(limit.quota.value_or(Duration()), limit.period)));
}

Json range_json(const Range& range) {
    return {{"min", range.min}, {"max", range.max}};
}

void add_counters(Json& json, const std::optional<CpuStat>& known) {
    const CpuStat change = known.value_or(CpuStat());
    json["duration_ns"] = if_known(known.has_value(), ns(change.span));
    json["usage_ns"] = if_known(change.usage.has_value(), ns(change.usage.value_or(Duration())));
    json["periods"] = if_known(known.has_value(), change.periods);
    json["throttled_periods"] = if_known(known.has_value(), change.throttled_periods);
    json["kernel_ns"] = if_known(known.has_value(), ns(change.throttled));
}

Json row_json(const LimitRow& row) {
    Json json;
    add(json, info_of(row.cgroup));
    json["labels"] = labels_object(row.cgroup.identity.labels);
    json["sandbox"] = if_known(row.sandbox != Sandbox::none, name_of(row.sandbox));
    add(json, row.cgroup.limit);
    json["runtimes"] = runtime_list(row.cgroup.identity.runtimes);
    json["depth"] = row.depth;
    json["limit_millicores"] = millicores_json(row.cgroup.limit);
    Json& tighter_ancestor = json["tighter_ancestor"];
    if (row.tighter_ancestor) {
        add(tighter_ancestor, info_of(*row.tighter_ancestor));
        tighter_ancestor["limit_millicores"] = millicores_json(row.tighter_ancestor->limit);
    }
    json["weight"] = if_known(row.cgroup.weight.has_value(), row.cgroup.weight.value_or(0));
    Json& request = json["request_millicores"] = Json::array();
    for (const Range& range : row.request)
        request.push_back(range_json(range));
    add_counters(json, row.counters);
    Json& merged_limits = json["folded"] = Json::array();
    for (const LimitRow& merged_limit : row.merged_limits) {
        add(merged_limits.emplace_back(), info_of(merged_limit.cgroup));
        add_counters(merged_limits.back(), merged_limit.counters);
    }
    return json;
}

} // namespace

std::string limits_json(const LimitTree& tree) {
    Json json = object("limits");
    json["host"] = valid_utf8(tree.host.name);
    json["kernel"] = valid_utf8(tree.host.kernel);
    json["cpus"] = tree.host.cpus;
    json["cgroup_version"] = tree.host.cgroup_version;
    json["whole_node"] = tree.sees_whole_node;
    json["limit_millicores"] = tree.limit_millicores;
    json["request_millicores"] = range_json(tree.request_millicores);
    json["pods"] = tree.pods;
    json["pods_without_limit"] = tree.pods_without_limit;
    json["warnings"] = Json::array();
    if (const auto warning = slice_expiry_warning(tree.host.kernel))
        json["warnings"].push_back(*warning);
    for (const std::string& caveat : tree.host.caveats)
        json["warnings"].push_back(caveat);
    Json& groups = json["groups"] = Json::array();
    for (const LimitRow& row : tree.rows)
        groups.push_back(row_json(row));
    return line(json);
}

std::string conversion_json(const ContainerResources& resources) {
    const std::int64_t limit = resources.limit.value_or(0);
    const std::int64_t request = resources.effective_request();
    const bool limited = resources.limit.has_value();
    Json json = object("conversion");
    json["request_millicores"] = request;
    json["limit_millicores"] = if_known(limited, limit);
    json["quota_us"] = if_known(limited, quota_for(limit, resources.period) / microseconds(1));
    json["systemd_quota_us"] =
        if_known(limited, systemd_quota_for(limit, resources.period) / microseconds(1));
    json["period_us"] = resources.period / microseconds(1);
    json["shares"] = shares_for(request);
    json["weight_linear"] = weight_for(request, WeightFormula::linear);
    json["weight_newer"] = weight_for(request, WeightFormula::quadratic);
    return line(json);
}

std::string sample_json(const LimitRow& row, const CpuStat& change, Time end,
                        Duration unix_offset) {
    Json json = object("sample");
    add(json, info_of(row.cgroup));
    json["unix_ns"] = ns(end + unix_offset);
    json["time_ns"] = ns(end);
    add(json, row.cgroup.limit);
    add_counters(json, change);
    return line(json);
}

} // namespace ts
