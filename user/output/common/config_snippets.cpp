#include "output/common/config_snippets.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/common/kubernetes_snippets.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

std::string word_or_placeholder(std::string_view label, const char* placeholder) {
    return label.empty() ? placeholder : shell_word(label);
}

std::int64_t quota_us(const Limit& limit) {
    return limit.quota ? *limit.quota / 1us : -1;
}

// Docker refuses --cpus for a container that was made with --cpu-quota, and the other way round.
// The cgroup does not show which of them was used. Only the second kind can have another period.
std::string docker_command(const Identity& identity, const Limit& limit, const Limit& before) {
    const bool is_podman = identity.label("runtime") == "podman";
    const std::string update = format("{} update", is_podman ? "podman" : "docker");
    const std::string name =
        word_or_placeholder(identity.label("container_id").substr(0, 12), "CONTAINER");
    std::string by_quota = format("{} --cpu-period {} --cpu-quota {} {}", update,
                                  limit.period / 1us, quota_us(limit), name);
    if (is_podman || before.period != 100ms)
        return by_quota;
    if (!limit.quota)
        return format("{} --cpu-quota -1 {}", update, name);
    if (limit.period != 100ms)
        return format("--cpu-period {} --cpu-quota {}  # in place of --cpus, in docker run",
                      limit.period / 1us, quota_us(limit));
    return format("{0} --cpus {1} {2} || {0} --cpu-quota {3} {2}", update,
                  static_cast<double>(quota_us(limit)) / 1e5, name, quota_us(limit));
}

// A unit below user@UID.service belongs to that user's own systemd.
std::string systemd_command(const Prediction& prediction, const Limit& before) {
    const Identity& identity = prediction.group().info.identity;
    const Limit& limit = prediction.setting.limit;
    std::string options = prediction.phase == PhaseKind::startup ? " --runtime" : "";
    for (const std::string_view part : split(identity.path, '/')) {
        if (part.starts_with("user@") && part.ends_with(".service") &&
            part != identity.label("unit"))
            options += " --user --machine " +
                       shell_word(format("{}@.host", part.substr(5, part.size() - 5 - 8)));
    }
    const auto percent =
        static_cast<double>(millicores_of(limit.quota.value_or(0ns), limit.period)) / 10;
    return format(
        "systemctl{} set-property {} CPUQuota={}{}", options,
        word_or_placeholder(identity.label("unit"), "UNIT"),
        limit.quota ? format("{}%", percent) : "",
        limit.period == before.period ? "" : format(" CPUQuotaPeriodSec={}us", limit.period / 1us));
}

std::string cgroup_write(const Prediction& prediction, std::string_view path,
                         const std::string& value, std::string_view file) {
    return format(
        "echo {} >{}", shell_word(value),
        shell_word(format("/sys/fs/cgroup{}{}/{}",
                          prediction.summary.host.cgroup_version == 1 ? "/cpu" : "", path, file)));
}

std::string cgroup_limit_writes(const Prediction& prediction, const Limit& before) {
    const Limit& limit = prediction.setting.limit;
    const std::string& path = prediction.group().info.identity.path;
    if (prediction.summary.host.cgroup_version != 1)
        return cgroup_write(prediction, path,
                            format("{} {}", limit.quota ? std::to_string(quota_us(limit)) : "max",
                                   limit.period / 1us),
                            "cpu.max");
    const std::string quota =
        cgroup_write(prediction, path, std::to_string(quota_us(limit)), "cpu.cfs_quota_us");
    const std::string period =
        cgroup_write(prediction, path, std::to_string(limit.period / 1us), "cpu.cfs_period_us");
    // On cgroup v1, a group may never allow more than its parent, even between two writes.
    return limit.period == before.period  ? quota
           : limit.period < before.period ? quota + " && " + period
                                          : period + " && " + quota;
}

// The limits that are above the group in its pod would still stall it, so they need the burst too.
std::string burst_writes(const Prediction& prediction) {
    const char* file =
        prediction.summary.host.cgroup_version == 1 ? "cpu.cfs_burst_us" : "cpu.max.burst";
    std::vector<std::string> writes;
    for (const auto& [path, burst] : prediction.effects.bursts_above)
        writes.push_back(cgroup_write(prediction, path, std::to_string(burst / 1us), file));
    writes.push_back(cgroup_write(prediction, prediction.group().info.identity.path,
                                  std::to_string(prediction.setting.limit.burst / 1us), file));
    return join(writes, " && ");
}

std::vector<ConfigSnippet> limit_snippets(const Prediction& prediction, const Limit& before) {
    const Identity& identity = prediction.group().info.identity;
    const bool in_pod = !identity.label("pod_uid").empty();
    const bool in_container = !identity.label("container_id").empty();
    const std::string_view engine = identity.label("runtime");
    // A cgroup below a container or a unit has their labels, but they do not set its limit.
    const std::string_view last =
        std::string_view(identity.path).substr(identity.path.rfind('/') + 1);
    const bool is_container =
        in_container &&
        (last.find(identity.label("container_id")) != last.npos || last == "container");
    const bool by_docker = is_container && !in_pod && (engine == "docker" || engine == "podman");
    const bool by_systemd = !in_container && !in_pod && last == identity.label("unit");
    const bool by_kubelet = in_pod && (is_container || !in_container);

    std::vector<ConfigSnippet> snippets = kubernetes_snippets(prediction, before, by_kubelet);
    snippets.push_back({"docker", engine == "podman" ? "Podman" : "Docker",
                        docker_command(identity, prediction.setting.limit, before), by_docker});
    snippets.push_back({"systemd", "systemd", systemd_command(prediction, before), by_systemd});
    snippets.push_back({"cgroup_limit", "cgroup", cgroup_limit_writes(prediction, before),
                        !by_kubelet && !by_docker && !by_systemd});
    return snippets;
}

} // namespace

std::string shell_word(std::string_view bytes) {
    std::string text = printable(bytes);
    if (!text.empty() && std::ranges::all_of(text, [](char one) {
            return std::isalnum(static_cast<unsigned char>(one)) != 0 ||
                   std::string_view("-_./@:").find(one) != std::string_view::npos;
        }))
        return text;
    std::string word = "'";
    for (const char one : text)
        word += one == '\'' ? "'\\''" : std::string(1, one);
    return word + "'";
}

const ThreadSetting* capping_setting(const Forecast& forecast) {
    const ThreadSetting* setting =
        forecast.runtime ? thread_setting_of(forecast.runtime->kind) : nullptr;
    if (setting == nullptr || !setting->caps_all_work)
        return nullptr;
    // If more threads work than the setting gives, they have another source.
    return forecast.runtime->threads.value_or(UINT32_MAX) >= forecast.replay.setting.threads
               ? setting
               : nullptr;
}

std::vector<ConfigSnippet> for_detected_platform(std::vector<ConfigSnippet> snippets) {
    std::erase_if(snippets,
                  [](const ConfigSnippet& snippet) { return !snippet.is_detected.value_or(true); });
    return snippets;
}

std::vector<ConfigSnippet> snippets_for(const Prediction& prediction, const Forecast& forecast) {
    const Setting& recorded = forecast.replay.setting;
    const Limit& limit = prediction.setting.limit;
    std::vector<ConfigSnippet> snippets;
    if (limit.quota != recorded.limit.quota || limit.period != recorded.limit.period)
        snippets = limit_snippets(prediction, recorded.limit);
    // The kernel refuses a quota that is below the burst, so a burst that shrinks is written first.
    if (limit.quota && limit.burst != recorded.limit.burst)
        snippets.insert(limit.burst < recorded.limit.burst ? snippets.begin() : snippets.end(),
                        {"cgroup", "cgroup", burst_writes(prediction)});
    const ThreadSetting* setting = capping_setting(forecast);
    if (prediction.setting.threads != recorded.threads && !prediction.effects.resized &&
        setting != nullptr)
        snippets.push_back(
            {std::string(setting->place), std::string(setting->place),
             format("{}{}{}", setting->before, prediction.setting.threads, setting->after)});
    return snippets;
}

} // namespace ts
