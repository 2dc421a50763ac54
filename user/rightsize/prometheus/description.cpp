#include "rightsize/prometheus/description.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/limit.hpp"

namespace ts::rightsize {
namespace {

using namespace std::chrono_literals;
using prometheus::Series;

std::optional<std::int64_t> millicores_in(const Series& series, std::string_view key) {
    const std::optional<double> cores = amount_in(series, key);
    return cores ? std::optional(std::llround(1000 * *cores)) : std::nullopt;
}

Identity identity_in(const Series& series) {
    Identity identity{{}, std::string(series.label("group"))};
    // Those labels of a group outside Kubernetes can only be the scraped pod's own.
    const bool is_in_pod = !series.label("qos").empty();
    for (const std::string_view key :
         {"namespace", "workload", "pod", "container", "unit", "qos"}) {
        const std::string_view value = label_of(series, key);
        if (!value.empty() && (is_in_pod || key != "pod"))
            identity.labels.push_back({std::string(key), std::string(value)});
    }
    identity.path = format("/{}", identity.label("unit"));
    if (series.label("language_runtime").empty())
        return identity;
    LanguageRuntime& runtime = identity.runtimes.emplace_back();
    runtime.kind = series.label("language_runtime");
    runtime.threads = to_integer<std::uint32_t>(series.label("threads"));
    runtime.cpus = std::max(1U, to_integer<std::uint32_t>(series.label("cpus")).value_or(1));
    runtime.follows_limit = true;
    if (const std::string_view library = series.label("automaxprocs"); !library.empty())
        runtime.settings.push_back({"automaxprocs", std::string(library)});
    return identity;
}

} // namespace

std::string_view label_of(const Series& series, std::string_view key) {
    const std::string_view exported = series.label(format("exported_{}", key));
    return exported.empty() ? series.label(key) : exported;
}

std::optional<double> amount_in(const Series& series, std::string_view key) {
    const std::optional<double> number = to_integer<double>(series.label(key));
    return number >= 0 && number <= 1e6 ? number : std::nullopt;
}

std::optional<std::int64_t> limit_in(const Series& series) {
    const std::optional<std::int64_t> millicores = millicores_in(series, "limit_cores");
    return millicores ? std::optional(std::max<std::int64_t>(*millicores, 1)) : std::nullopt;
}

Workload workload_described_by(const Series& series) {
    Workload workload;
    workload.name = series.label("workload_id");
    workload.identity = identity_in(series);
    workload.cgroup_version = series.label("cgroup_version") == "1" ? 1 : 2;
    Limit& limit = workload.limit;
    const auto time_in = [&](std::string_view key, Duration otherwise) {
        const std::optional<double> seconds = amount_in(series, key);
        return seconds ? std::llround(*seconds * 1e6) * 1us : otherwise;
    };
    limit.period = std::clamp(time_in("period_seconds", default_period), min_quota, max_period);
    limit.burst = time_in("burst_seconds", {});
    if (const std::optional<std::int64_t> millicores = limit_in(series))
        limit.quota = quota_for(*millicores, limit.period);
    const auto min = millicores_in(series, "min_request_cores");
    const auto max = millicores_in(series, "max_request_cores");
    if (min && max)
        workload.request = {*min, std::max(*min, *max)};
    return workload;
}

} // namespace ts::rightsize
