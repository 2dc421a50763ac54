#include "domain/k8s_resources.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace ts {
namespace {

using std::chrono::microseconds;

constexpr std::int64_t min_shares = 2;
constexpr std::int64_t max_shares = 262144;
constexpr std::int64_t max_request = 256000;

// Returns the smallest CPU request that gives at least this weight.
std::int64_t min_request_for(std::uint64_t weight, WeightFormula formula) {
    std::int64_t low = 0;
    for (std::int64_t high = max_request + 1; low < high;) {
        const std::int64_t middle = (low + high) / 2;
        if (weight_for(middle, formula) >= weight)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

} // namespace

Duration quota_for(std::int64_t millicores, Duration period) {
    return microseconds(
        std::max<std::int64_t>(1000, millicores * (period / microseconds(1)) / 1000));
}

Duration systemd_quota_for(std::int64_t millicores, Duration period) {
    const std::int64_t per_second = quota_for(millicores, period) * 1000 / period;
    return quota_for((per_second + 9) / 10 * 10, period);
}

std::uint32_t shares_for(std::int64_t millicores) {
    return static_cast<std::uint32_t>(
        std::clamp(std::min(millicores, max_request) * 1024 / 1000, min_shares, max_shares));
}

std::uint32_t weight_for(std::int64_t millicores, WeightFormula formula) {
    const std::uint64_t shares = shares_for(millicores);
    if (formula == WeightFormula::shares)
        return static_cast<std::uint32_t>(shares);
    if (formula == WeightFormula::linear || shares == min_shares || shares == max_shares)
        return static_cast<std::uint32_t>(1 + (shares - 2) * 9999 / 262142);
    const double bits = std::log2(static_cast<double>(shares));
    return static_cast<std::uint32_t>(
        std::ceil(std::pow(10, (bits * bits + 125 * bits) / 612 - 7.0 / 34)));
}

std::optional<Range> requests_for(std::uint32_t weight, WeightFormula formula) {
    // A node has many containers, but few different weights.
    thread_local std::map<std::pair<std::uint32_t, WeightFormula>, Range> known;
    const auto [entry, is_new] = known.try_emplace({weight, formula});
    Range& range = entry->second;
    if (is_new)
        range = {min_request_for(weight, formula),
                 min_request_for(std::uint64_t{weight} + 1, formula) - 1};
    return range.min <= range.max ? std::optional(range) : std::nullopt;
}

} // namespace ts
