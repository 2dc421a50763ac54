// Reads the Kubernetes objects of --workloads.
#include "base/error.hpp"
#include "base/format.hpp"
#include "base/input.hpp"
#include "base/json_values.hpp"
#include "base/text.hpp"
#include "rightsize/owners.hpp"

#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>

#include <cmath>

namespace ts::rightsize {
namespace {

constexpr std::size_t max_bytes = 256U << 20U;
constexpr const char* how_to_make =
    "Make it with `kubectl get deploy,sts,ds,cronjob,hpa --all-namespaces -o json`.";

// The API server writes an amount as a number with a decimal suffix.
std::optional<std::int64_t> millicores_in(const JsonValue& quantity) {
    std::string_view text = text_of(quantity);
    const double unit = text.ends_with('m') ? 1 : text.ends_with('k') ? 1e6 : 1000;
    text.remove_suffix(unit != 1000 ? 1 : 0);
    const std::optional<double> number =
        quantity.IsNumber() ? std::optional(quantity.GetDouble()) : to_integer<double>(text);
    if (!number || !(*number >= 0 && *number * unit <= 1e9))
        return std::nullopt;
    return std::llround(*number * unit);
}

PodTemplate template_in(std::string_view kind, const JsonValue& spec) {
    PodTemplate pods{std::string(kind)};
    pods.has_pod_limit = !member(spec, "resources", "limits", "cpu").IsNull();
    for (const bool is_init : {false, true}) {
        for (const JsonValue& one :
             elements_of(member(spec, is_init ? "initContainers" : "containers"))) {
            const auto request = millicores_in(member(one, "resources", "requests", "cpu"));
            const auto limit = millicores_in(member(one, "resources", "limits", "cpu"));
            pods.containers[std::string(text_of(member(one, "name")))] = {
                request ? request : limit, limit, is_init,
                !is_init || text_of(member(one, "restartPolicy")) == "Always"};
        }
    }
    return pods;
}

void add_autoscaler(const ObjectName& name, const JsonValue& spec, ClusterObjects& objects) {
    const auto add = [&](const JsonValue& percent, std::string_view container) {
        if (percent.IsNumber() && percent.GetDouble() >= 1)
            objects
                .autoscalers[{name.first,
                              std::string(text_of(member(spec, "scaleTargetRef", "name")))}]
                .push_back({{name.second, percent.GetDouble() / 100, !container.empty()},
                            std::string(container)});
    };
    add(member(spec, "targetCPUUtilizationPercentage"), {});
    for (const JsonValue& metric : elements_of(member(spec, "metrics"))) {
        for (const char* type : {"resource", "containerResource"}) {
            if (text_of(member(metric, type, "name")) == "cpu")
                add(member(metric, type, "target", "averageUtilization"),
                    text_of(member(metric, type, "container")));
        }
    }
}

void add_object(const JsonValue& object, ClusterObjects& objects) {
    const std::string_view kind = text_of(member(object, "kind"));
    const ObjectName name(text_of(member(object, "metadata", "namespace")),
                          text_of(member(object, "metadata", "name")));
    const JsonValue& spec = member(object, "spec");
    if (kind == "Deployment" || kind == "StatefulSet" || kind == "DaemonSet")
        objects.templates.emplace(name, template_in(kind, member(spec, "template", "spec")));
    else if (kind == "CronJob")
        objects.templates.emplace(
            name, template_in(kind, member(spec, "jobTemplate", "spec", "template", "spec")));
    else if (kind == "HorizontalPodAutoscaler")
        add_autoscaler(name, spec, objects);
}

} // namespace

void read_objects(const std::string& path, ClusterObjects& objects) {
    Input input = Input::open(path, {"a list of Kubernetes objects"});
    const auto refuse = [&](const std::string& problem) {
        throw Error(ExitStatus::usage, format("--workloads: {} {}", input.name(), problem),
                    how_to_make);
    };
    std::string text;
    for (std::string_view part; !(part = input.peek(1)).empty(); input.skip(part.size())) {
        if (text.size() + part.size() > max_bytes)
            refuse("is larger than 256 MiB");
        text += part;
    }
    if (text.empty())
        refuse("is empty");
    rapidjson::MemoryStream bytes(&text.front(), text.size());
    rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> stream(bytes);
    rapidjson::Document document;
    document.ParseStream<rapidjson::kParseIterativeFlag, rapidjson::AutoUTF<unsigned>>(stream);
    if (document.HasParseError())
        refuse(format("is not JSON (at byte {}: {})", document.GetErrorOffset(),
                      rapidjson::GetParseError_En(document.GetParseError())));
    if (text_of(member(document, "kind")).empty())
        refuse("is not a list of Kubernetes objects");
    add_object(document, objects);
    for (const JsonValue& item : elements_of(member(document, "items")))
        add_object(item, objects);
}

} // namespace ts::rightsize
