#include "serve/metrics/sizing_series.hpp"

#include "analysis/summary/comparison.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/pods/requests.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

std::string cores_text(std::int64_t millicores) {
    return format("{}", static_cast<double>(millicores) / 1000);
}

// Only a language runtime that follows its limit gets other threads from a new one.
void add_runtime(std::vector<Label>& labels, const Identity& identity, int cgroup_version) {
    const auto runtime = std::ranges::find_if(
        identity.runtimes, [](const auto& one) { return one.follows_limit && one.threads; });
    if (runtime == identity.runtimes.end())
        return;
    labels.push_back({"language_runtime", runtime->kind});
    labels.push_back({"threads", std::to_string(runtime->threads.value_or(0))});
    labels.push_back({"cpus", std::to_string(runtime->cpus)});
    if (const auto library = std::ranges::find(runtime->settings, "automaxprocs", &Label::key);
        library != runtime->settings.end()) {
        labels.push_back({"automaxprocs", printable(library->value)});
        labels.push_back({"cgroup_version", std::to_string(cgroup_version)});
    }
}

} // namespace

void SizingSeries::describe(const GroupInfo& group, int cgroup_version) {
    const auto& [identity, limit] = std::tie(group.identity, group.limit);
    Description next{printable(workload_or_name(identity)),
                     limit.quota ? cores_text(std::llround(1000 * allowed_cpus(limit))) : "none",
                     {}};
    next.labels.push_back({"limit_cores", next.limit});
    if (limit.quota && (limit.period != default_period || limit.burst > Duration())) {
        next.labels.push_back({"period_seconds", format("{}", ratio(limit.period, 1s))});
        next.labels.push_back({"burst_seconds", format("{}", ratio(limit.burst, 1s))});
    }
    if (const std::optional<Range> request = request_in(identity)) {
        next.labels.push_back({"min_request_cores", cores_text(request->min)});
        next.labels.push_back({"max_request_cores", cores_text(request->max)});
    }
    if (const std::string_view qos = identity.label("qos"); !qos.empty())
        next.labels.push_back({"qos", printable(qos)});
    add_runtime(next.labels, identity, cgroup_version);
    if (counted_limit.empty())
        counted_limit = next.limit;
    description = std::make_shared<Description>(std::move(next));
    is_running = true;
}

void SizingSeries::add(const sizing::Reading& reading) {
    // That counter has the limit as a label, so a new limit begins a new series. This is not done
    // in describe(), because a container that restarts has no limit for a moment.
    if (description && std::exchange(counted_limit, description->limit) != description->limit)
        total.stalled_seconds = 0;
    total.merge(reading);
    peaks.front() = std::max(peaks.front(), static_cast<float>(reading.peak_cores));
    is_running = true;
}

void SizingSeries::rotate_peaks() {
    std::shift_right(peaks.begin(), peaks.end(), 1);
    peaks.front() = 0;
}

double SizingSeries::peak() const {
    return std::round(1000.0 * std::ranges::max(peaks)) / 1000;
}

} // namespace ts
