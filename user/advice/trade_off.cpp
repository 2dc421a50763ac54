#include "advice/trade_off.hpp"

#include "advice/recommendation.hpp"
#include "base/error.hpp"
#include "base/units.hpp"
#include "predict/goal.hpp"
#include "predict/ranges.hpp"

namespace ts {
namespace {

using Points = std::map<std::int64_t, TradeOff::Point>;

// Each limit costs as much as one row of the recommendation's table.
constexpr int limits_between = 3;
constexpr double below_lowest = 0.8;
constexpr double above_highest = 1.3;

std::optional<std::int64_t> millicores_in(const Prediction& prediction) {
    const Limit& limit = prediction.setting.limit;
    if (!limit.quota)
        return std::nullopt;
    return static_cast<std::int64_t>(millicores_of(*limit.quota, limit.period));
}

void add(Points& points, const Prediction& prediction) {
    if (const std::optional<std::int64_t> millicores = millicores_in(prediction))
        points[*millicores] = {*millicores, range_of(prediction), prediction.range};
}

bool changes_only_the_limit(Fix fix) {
    return fix == Fix::keep || fix == Fix::raise_limit || fix == Fix::lower_limit ||
           fix == Fix::set_limit || fix == Fix::raise_startup_limit;
}

// The curve bends most at low limits, so each step multiplies the limit by the same factor.
std::vector<double> limits_around(double lowest, double highest) {
    std::vector<double> limits{lowest * below_lowest, highest * above_highest};
    for (int step = 1; step <= limits_between; ++step)
        limits.push_back(lowest * std::pow(highest / lowest, step / (limits_between + 1.0)));
    return limits;
}

} // namespace

std::optional<TradeOff> trade_off_for(const Recommendation& recommendation,
                                      const Predictor& predictor) {
    const Choice& main = recommendation.choice;
    if (!main.result)
        return std::nullopt;
    const Prediction& chosen = main.result->prediction;
    TradeOff trade_off{chosen.phase, {}, {}};
    if (main.fix != Fix::keep)
        trade_off.recommended = millicores_in(chosen);

    Points points;
    add(points, chosen);
    for (const Choice& other : recommendation.alternatives) {
        if (other.result && other.result->prediction.phase == chosen.phase &&
            changes_only_the_limit(other.fix))
            add(points, other.result->prediction);
    }
    if (points.empty())
        return std::nullopt;

    const std::int64_t whole_node = std::int64_t{1000} * predictor.node_cpus();
    const std::int64_t lowest = points.begin()->first;
    const bool removes_limit = main.fix != Fix::keep && !trade_off.recommended;
    const std::int64_t highest = removes_limit ? whole_node : points.rbegin()->first;
    for (const double wanted :
         limits_around(static_cast<double>(lowest), static_cast<double>(highest))) {
        const std::int64_t millicores =
            round_limit_up(std::llround(std::min(wanted, static_cast<double>(whole_node))));
        if (points.contains(std::min(millicores, whole_node)))
            continue;
        try {
            add(points, predictor.predict({.millicores = std::min(millicores, whole_node),
                                           .raises_pod = true,
                                           .phase = chosen.phase}));
        } catch (const Error&) {
            // The kernel would reject this limit, or its replay would take too long.
        }
    }
    for (const auto& [millicores, point] : points)
        trade_off.points.push_back(point);
    return trade_off.points.size() > 1 ? std::optional(std::move(trade_off)) : std::nullopt;
}

} // namespace ts
