#include "rightsize/workload.hpp"

#include "base/units.hpp"

namespace ts::rightsize {

std::optional<std::int64_t> millicores_in(const Limit& limit) {
    if (!limit.quota)
        return std::nullopt;
    return static_cast<std::int64_t>(millicores_of(*limit.quota, limit.period));
}

const LanguageRuntime* following_runtime(const Identity& identity) {
    const auto found = std::ranges::find_if(
        identity.runtimes, [](const auto& one) { return one.follows_limit && one.threads; });
    return found != identity.runtimes.end() ? &*found : nullptr;
}

std::optional<std::int64_t> likely_request(const Workload& workload) {
    const std::optional<std::int64_t> limit = millicores_in(workload.limit);
    if (workload.is_guaranteed() && limit)
        return limit;
    if (!workload.request)
        return std::nullopt;
    const auto [min, max] = *workload.request;
    if (limit && min <= *limit && *limit <= max)
        return limit;
    for (const std::int64_t step : {1000, 500, 100, 50, 10, 5}) {
        if (const std::int64_t round = max / step * step; round >= min && round > 0)
            return round;
    }
    return (min + max) / 2;
}

} // namespace ts::rightsize
