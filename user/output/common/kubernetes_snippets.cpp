#include "output/common/kubernetes_snippets.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/pods/owner.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

// Returns the pod's controller, as in `deployment/checkout`, if the pod's name shows its kind.
std::optional<std::string> controller_of(const Identity& identity) {
    const std::string_view kind = owner_kind_of(identity);
    if (kind.empty())
        return std::nullopt;
    return format("{}/{}", lower_case(kind), identity.label("workload"));
}

class KubernetesWriter {
public:
    explicit KubernetesWriter(const Prediction& prediction)
        : prediction_(prediction), identity_(prediction.group().info.identity),
          is_pod_(identity_.label("container_id").empty()),
          sets_request_(prediction.effects.ends_guaranteed && prediction.setting.limit.quota) {
        const SideEffects& effects = prediction.effects;
        if (effects.pod_limit_source == PodLimit::own)
            pod_limit_ = is_pod_ ? std::optional(prediction.setting.limit) : effects.pod_limit;
    }

    [[nodiscard]] std::string manifest() const {
        const Limit& limit = prediction_.setting.limit;
        if (!limit.quota)
            return "resources: {limits: {cpu: null}}";
        const std::string size = format_limit_size(limit);
        return format("resources: {{{}limits: {{cpu: {}}}}}",
                      sets_request_ ? format("requests: {{cpu: {}}}, ", size) : "", size);
    }

    // A static pod's UID has no dashes, and the API server cannot change such a pod. A pod's limit
    // that is a sum can only be changed through its containers.
    [[nodiscard]] bool can_use_kubectl() const {
        return is_kubernetes_name(identity_.label("namespace")) &&
               is_kubernetes_name(identity_.label("pod")) &&
               identity_.label("pod_uid").find('-') != std::string_view::npos &&
               (is_pod_ ? pod_limit_.has_value()
                        : is_kubernetes_name(identity_.label("container")));
    }

    // In-place resize cannot remove a limit, and cannot change a limit of the whole pod.
    [[nodiscard]] std::optional<std::string> resize_command() const {
        if (!prediction_.setting.limit.quota || pod_limit_)
            return std::nullopt;
        return format("{} patch pod {} --subresource resize -p '{{\"spec\":{}}}'", kubectl(),
                      identity_.label("pod"), pod_spec());
    }

    [[nodiscard]] std::optional<std::string> controller_command() const {
        const std::optional<std::string> controller = controller_of(identity_);
        if (!controller)
            return std::nullopt;
        const std::string size = format_limit_size(prediction_.setting.limit);
        if (prediction_.setting.limit.quota && !pod_limit_)
            return format("{} set resources {} -c {} --limits cpu={}{}", kubectl(), *controller,
                          identity_.label("container"), size,
                          sets_request_ ? " --requests cpu=" + size : "");
        std::string spec = format(R"({{"template":{{"spec":{}}}}})", pod_spec());
        if (controller->starts_with("cronjob/"))
            spec = format(R"({{"jobTemplate":{{"spec":{}}}}})", spec);
        return format("{} patch {} -p '{{\"spec\":{}}}'", kubectl(), *controller, spec);
    }

    [[nodiscard]] bool is_pod() const { return is_pod_; }
    [[nodiscard]] const std::optional<Limit>& pod_limit() const { return pod_limit_; }

private:
    [[nodiscard]] std::string kubectl() const {
        return format("kubectl -n {}", identity_.label("namespace"));
    }

    [[nodiscard]] std::string resources(const Limit& limit) const {
        const std::string cpu =
            format(R"({{"cpu":{}}})", limit.quota ? '"' + format_limit_size(limit) + '"' : "null");
        return format(R"("resources":{{{}"limits":{}}})",
                      sets_request_ ? format(R"("requests":{},)", cpu) : "", cpu);
    }

    [[nodiscard]] std::string pod_spec() const {
        std::vector<std::string> members;
        if (pod_limit_)
            members.push_back(resources(*pod_limit_));
        if (!is_pod_)
            members.push_back(format(R"("containers":[{{"name":"{}",{}}}])",
                                     identity_.label("container"),
                                     resources(prediction_.setting.limit)));
        return "{" + join(members, ",") + "}";
    }

    const Prediction& prediction_;
    const Identity& identity_;
    bool is_pod_;
    bool sets_request_;
    std::optional<Limit> pod_limit_; // This is set if the limit in the pod's own spec changes.
};

} // namespace

std::vector<ConfigSnippet> kubernetes_snippets(const Prediction& prediction, const Limit& before,
                                               bool is_detected) {
    const KubernetesWriter writer(prediction);
    const Limit& limit = prediction.setting.limit;
    const bool changes_period = limit.quota && limit.period != before.period;
    const bool changes_size = format_limit_size(limit) != format_limit_size(before);
    const bool uses_kubectl = is_detected && changes_size && writer.can_use_kubectl();
    const auto resize = uses_kubectl ? writer.resize_command() : std::nullopt;
    const auto lasting = uses_kubectl && (prediction.phase != PhaseKind::startup || !resize)
                             ? writer.controller_command()
                             : std::nullopt;

    std::string manifest = writer.manifest();
    if (const std::optional<Limit>& pod = writer.pod_limit(); pod && !writer.is_pod())
        manifest += format("  # and {} in the pod's own resources", format_limit_size(*pod));
    if (changes_period)
        manifest += format("  # and the kubelet's cpuCFSQuotaPeriod: {}us", limit.period / 1us);
    const bool is_sum = writer.is_pod() && !writer.pod_limit();
    std::vector<ConfigSnippet> snippets{{"kubernetes", "manifest", manifest,
                                         is_detected && changes_size && !lasting && !is_sum &&
                                             prediction.phase != PhaseKind::startup}};
    if (lasting)
        snippets.push_back({"kubectl", "all pods", *lasting, true});
    if (resize)
        snippets.push_back({"kubectl_resize", "this pod", *resize, !lasting});
    // Before Kubernetes 1.36, a kubelet does not start with another period and without the gate.
    if (changes_period)
        snippets.push_back(
            {"kubelet", "kubelet",
             format("{{cpuCFSQuotaPeriod: {}us, featureGates: {{CustomCPUCFSQuotaPeriod: true}}}}",
                    limit.period / 1us),
             is_detected});
    return snippets;
}

} // namespace ts
