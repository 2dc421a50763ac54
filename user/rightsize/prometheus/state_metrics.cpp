#include "rightsize/prometheus/state_metrics.hpp"

#include "base/format.hpp"
#include "rightsize/prometheus/description.hpp"
#include "rightsize/prometheus/queries.hpp"

#include <cmath>

namespace ts::rightsize {

void add_state_metrics(prometheus::Client& client, const ReadOptions& options,
                       const ClusterLabels& cluster, ClusterObjects& objects) {
    using prometheus::Series;
    const auto name_in = [](const Series& series, std::string_view key) {
        return ObjectName(label_of(series, "namespace"), label_of(series, key));
    };
    const auto query = [&](std::string_view metric, std::string_view matchers,
                           const std::function<void(const Series&, double)>& visit) {
        client.query(QueryScope{options.matchers}.select(metric, matchers), {options.end},
                     [&](const Series& series) {
                         if (!series.points.empty() && series.points[0].value >= 0 &&
                             cluster.includes(series))
                             visit(series, std::min(series.points[0].value, 1e6));
                     });
    };

    query("kube_pod_container_resource_requests", R"(resource="cpu")",
          [&](const Series& series, double cores) {
              objects.pod_requests[name_in(series, "pod")]
                                  [std::string(label_of(series, "container"))] =
                  std::llround(1000 * cores);
          });
    query("kube_pod_owner", R"(owner_kind="DaemonSet")", [&](const Series& series, double /*one*/) {
        objects.daemon_sets.insert(name_in(series, "owner_name"));
    });
    // These metrics do not say whether a target is for one container, so a file is better.
    const auto from_files = objects.autoscalers;
    std::map<ObjectName, double> targets;
    query("kube_horizontalpodautoscaler_spec_target_metric",
          R"(metric_name="cpu",metric_target_type="utilization")",
          [&](const Series& series, double percent) {
              targets[name_in(series, "horizontalpodautoscaler")] = percent / 100;
          });
    query("kube_horizontalpodautoscaler_info", {}, [&](const Series& series, double /*one*/) {
        const auto target = targets.find(name_in(series, "horizontalpodautoscaler"));
        if (target != targets.end() && target->second > 0 &&
            !from_files.contains(name_in(series, "scaletargetref_name")))
            objects.autoscalers[name_in(series, "scaletargetref_name")].push_back(
                {{target->first.second, target->second}, {}});
    });
}

} // namespace ts::rightsize
