// The results of `rightsize` as kubectl commands, and as a Kustomize component.
#include "base/format.hpp"
#include "base/text.hpp"
#include "domain/pods/owner.hpp"
#include "output/format.hpp"
#include "output/sizing/cells.hpp"
#include "output/sizing/wording.hpp"

#include <set>

namespace ts {
namespace {

using namespace rightsize;

// Returns why the change cannot be written as a patch, or nothing if it can.
std::string_view obstacle_to(const Workload& workload) {
    const Identity& identity = workload.identity;
    if (!workload.is_in_kubernetes())
        return "it is not in Kubernetes";
    if (workload.owner.kind.empty() || !is_kubernetes_name(identity.label("namespace")) ||
        !is_kubernetes_name(identity.label("workload")) ||
        !is_kubernetes_name(identity.label("container")))
        return "the object that makes its pods is unknown. --workloads gives it";
    if (workload.owner.is_ambiguous)
        return "objects of two kinds have this name";
    if (workload.owner.lacks_container)
        return workload.owner.is_template_known
                   ? "the pod template does not have this container"
                   : "such a container is usually not in the pod template";
    if (workload.owner.is_overridden)
        return "its pods have other settings than their template, as after a resize or with the "
               "VPA";
    if (workload.owner.has_pod_limit)
        return "the pod has a limit of its own";
    if (workload.replicas == 0 && workload.owner.kind != "CronJob")
        return "it is not running";
    return {};
}

// Every text in a comment is printable, so it cannot end the line.
std::string comments(const std::vector<std::string>& sentences, std::string_view indent = {}) {
    std::string text;
    for (const std::string& sentence : sentences)
        text += format("{}# {}\n", indent, sentence);
    return text;
}

std::string comment_on(const Sizing& sizing, const Plan& plan, std::string_view indent) {
    const Cells cells = cells_of(sizing);
    std::vector<std::string> changes;
    if (sizing.changes_limit())
        changes.push_back(format("limit {}", cells.limit.text()));
    if (sizing.request != sizing.request_before && sizing.sets_request)
        changes.push_back(format("CPU request {}", cells.request.text()));
    std::string text = format("{}# {}: {}\n", indent, cells.name.text, join(changes, ", "));
    text += comments(side_effects_of(sizing), indent) + comments(notes_of(sizing, plan), indent);
    if (const std::string_view obstacle = obstacle_to(sizing.workload); !obstacle.empty())
        text += format("{}# There is no patch, because {}.\n", indent, obstacle);
    return text;
}

// Returns a strategic merge patch of the object's `spec`, as JSON.
std::string spec_patch(const Sizing& sizing) {
    const Workload& workload = sizing.workload;
    std::vector<std::string> resources;
    if (sizing.sets_request)
        resources.push_back(format(R"("requests": {{"cpu": "{}m"}})", sizing.request.value_or(0)));
    if (sizing.changes_limit() && sizing.limit.quota)
        resources.push_back(
            format(R"("limits": {{"cpu": "{}"}})", amount_text(millicores_in(sizing.limit), "")));
    else if (sizing.changes_limit())
        resources.emplace_back(R"("limits": {"cpu": null})");
    const std::string pods =
        format(R"({{"template": {{"spec": {{"{}": [{{"name": "{}", "resources": {{{}}}}}]}}}}}})",
               workload.owner.is_init_container ? "initContainers" : "containers",
               workload.identity.label("container"), join(resources, ", "));
    return workload.owner.kind == "CronJob" ? format(R"({{"jobTemplate": {{"spec": {}}}}})", pods)
                                            : pods;
}

// Unlike a patch, `set resources` finds an init container, and never adds a container.
std::string kubectl_command(const Sizing& sizing) {
    const Identity& identity = sizing.workload.identity;
    const std::string kubectl = format("kubectl -n {}", identity.label("namespace"));
    const std::string object =
        format("{}/{}", lower_case(sizing.workload.owner.kind), identity.label("workload"));
    if (sizing.changes_limit() && !sizing.limit.quota)
        return format("{} patch {} -p '{{\"spec\": {}}}'\n", kubectl, object, spec_patch(sizing));
    return format(
        "{} set resources {} -c {}{}{}\n", kubectl, object, identity.label("container"),
        sizing.sets_request ? format(" --requests cpu={}m", sizing.request.value_or(0)) : "",
        sizing.changes_limit() ? " --limits cpu=" + amount_text(millicores_in(sizing.limit), "")
                               : "");
}

std::string kubectl_commands(const Plan& plan, const ViewOptions& /*view*/) {
    std::string text =
        "# Read these commands before you run them. Each one restarts the pods of a workload.\n" +
        comments(footnotes_of(plan));
    for (const Sizing& sizing : plan.sizings) {
        if (sizing.changes_anything())
            text += format("\n{}{}", comment_on(sizing, plan, ""),
                           obstacle_to(sizing.workload).empty() ? kubectl_command(sizing) : "");
    }
    return text;
}

// Kustomize applies a component before it sets the namespace, so a patch that names a namespace
// misses an object that has none in its file. It is named only if it is needed to tell them apart.
std::string kustomize_component(const Plan& plan, const ViewOptions& /*view*/) {
    std::set<std::string_view> namespaces;
    for (const Sizing& sizing : plan.sizings) {
        if (sizing.workload.is_in_kubernetes())
            namespaces.insert(sizing.workload.identity.label("namespace"));
    }
    std::string patches;
    bool is_empty = true;
    for (const Sizing& sizing : plan.sizings) {
        const Workload& workload = sizing.workload;
        if (!sizing.changes_anything())
            continue;
        patches += comment_on(sizing, plan, "  ");
        if (!obstacle_to(workload).empty())
            continue;
        is_empty = false;
        const std::string_view name = workload.identity.label("workload");
        patches +=
            format("  - target: {{kind: {0}, name: \"{1}\"{2}}}\n    patch: |\n"
                   "      apiVersion: {3}\n      kind: {0}\n      metadata: {{name: \"{1}\"}}\n    "
                   "  spec: {4}\n",
                   workload.owner.kind, name,
                   namespaces.size() > 1
                       ? format(", namespace: \"{}\"", workload.identity.label("namespace"))
                       : "",
                   workload.owner.kind == "CronJob" ? "batch/v1" : "apps/v1", spec_patch(sizing));
    }
    return format(
        "# Save this as kustomization.yaml in a new folder, and list that folder under "
        "`components`.\n"
        "{}{}apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches:{}\n{}",
        namespaces.size() == 1
            ? format("# Use it only for the namespace {}.\n", printable(*namespaces.begin()))
            : "# A patch misses an object whose own file does not name its namespace. For such\n"
              "# objects, make one component for each namespace, with --namespace.\n",
        comments(footnotes_of(plan)), is_empty ? " []" : "", patches);
}

} // namespace

Format kubectl_format() {
    return {.name = "kubectl", .file_ending = ".sh", .sizing = kubectl_commands};
}

Format kustomize_format() {
    return {.name = "kustomize", .file_ending = ".yaml", .sizing = kustomize_component};
}

} // namespace ts
