#include "output/common/config_snippets.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/labels.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

// Quotes a word for the shell. A container chooses the names of its cgroups, and the user pastes
// the snippet into a root shell.
std::string shell_word(std::string_view bytes) {
    std::string text = printable(bytes);
    if (std::ranges::all_of(text, [](char one) {
            return std::isalnum(static_cast<unsigned char>(one)) != 0 ||
                   std::string_view("-_./@:").find(one) != std::string_view::npos;
        }))
        return text;
    std::string word = "'";
    for (const char one : text)
        word += one == '\'' ? "'\\''" : std::string(1, one);
    return word + "'";
}

std::string word_or_placeholder(std::string_view label, const char* placeholder) {
    return label.empty() ? placeholder : shell_word(label);
}

ConfigSnippet cgroup_write(const Prediction& prediction, const std::string& value, const char* v1,
                           const char* v2) {
    const bool is_v1 = prediction.summary.host.cgroup_version == 1;
    return {"cgroup",
            format("echo {} >{}", value,
                   shell_word(format("/sys/fs/cgroup{}{}/{}", is_v1 ? "/cpu" : "",
                                     prediction.group().info.identity.path, is_v1 ? v1 : v2)))};
}

std::vector<ConfigSnippet> limit_snippets(const Prediction& prediction) {
    const Identity& identity = prediction.group().info.identity;
    const Limit& limit = prediction.setting.limit;
    const Duration quota = limit.quota.value_or(Duration());
    const auto millicores = static_cast<double>(millicores_of(quota, limit.period));
    const bool in_pod = !identity.label("pod_uid").empty();
    const bool in_container = !identity.label("container_id").empty();
    const bool default_period = limit.period == 100ms;
    return {
        {"Kubernetes",
         format("resources: {{{}limits: {{cpu: {}m}}}}{}",
                prediction.effects.ends_guaranteed ? format("requests: {{cpu: {}m}}, ", millicores)
                                                   : "",
                millicores,
                default_period
                    ? ""
                    : format("  # and the kubelet's cpuCFSQuotaPeriod: {}us", limit.period / 1us)),
         in_pod},
        {"Docker",
         format("{} update {} {}", identity.label("runtime") == "podman" ? "podman" : "docker",
                default_period
                    ? format("--cpus {}", millicores / 1000)
                    : format("--cpu-period {} --cpu-quota {}", limit.period / 1us, quota / 1us),
                word_or_placeholder(identity.label("container_id").substr(0, 12), "CONTAINER")),
         in_container && !in_pod},
        {"systemd",
         format("systemctl set-property {} CPUQuota={}%{}",
                word_or_placeholder(identity.label("unit"), "UNIT"), millicores / 10,
                default_period ? "" : format(" CPUQuotaPeriodSec={}us", limit.period / 1us)),
         !in_container && !in_pod && !identity.label("unit").empty()}};
}

} // namespace

std::vector<ConfigSnippet> for_detected_platform(std::vector<ConfigSnippet> snippets) {
    if (std::ranges::any_of(snippets, [](const ConfigSnippet& snippet) {
            return snippet.is_detected.value_or(false);
        }))
        std::erase_if(snippets, [](const ConfigSnippet& snippet) {
            return !snippet.is_detected.value_or(true);
        });
    return snippets;
}

std::vector<ConfigSnippet> snippets_for(const GoalResult& result, const Setting& recorded) {
    const Prediction& prediction = result.prediction;
    const Limit& limit = prediction.setting.limit;
    const bool threads_change =
        prediction.setting.threads != recorded.threads && !prediction.effects.resized;
    if (!result.met || (result.parameter == Parameter::threads && !threads_change))
        return {};
    std::vector<ConfigSnippet> snippets;
    if (limit.quota &&
        (result.parameter == Parameter::limit || limit.quota != recorded.limit.quota ||
         limit.period != recorded.limit.period))
        snippets = limit_snippets(prediction);
    if (limit.quota && limit.burst != recorded.limit.burst)
        snippets.push_back(cgroup_write(prediction, std::to_string(limit.burst / 1us),
                                        "cpu.cfs_burst_us", "cpu.max.burst"));
    for (const LanguageRuntime& runtime : prediction.group().info.identity.runtimes) {
        if (threads_change && runtime.threads) {
            snippets.push_back(
                {"environment", format("{}{}={}", runtime.kind == "jvm" ? "JAVA_TOOL_OPTIONS=" : "",
                                       thread_count_setting(runtime), prediction.setting.threads)});
            break;
        }
    }
    return snippets;
}

} // namespace ts
