#include "app/assessing.hpp"

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "predict/goal.hpp"

#include <deque>
#include <thread>

namespace ts {
namespace {

// The tool may be running on a node that is already in trouble.
constexpr unsigned max_threads = 4;

Assessment assess_group(TraceDemand demand, const Summary& summary, const GroupSummary& group,
                        const Goal& goal, bool in_detail, const AssessOptions& options) try {
    const Predictor predictor(std::move(demand), summary, group);
    Assessment assessment = assess(predictor, summary, goal, in_detail);
    if (in_detail && assessment.forecast && group.info.limit.quota &&
        group.stats.stalls.lengths.count() > 0)
        assessment.forecast->predictions.push_back(predictor.predict(
            {.millicores = std::optional<std::int64_t>(), .phase = predictor.main_phase()}));
    if (options.with_trade_offs && assessment.recommendation)
        assessment.trade_off = trade_off_for(*assessment.recommendation, predictor);
    if (options.for_sizing && assessment.forecast &&
        has_phase(assessment.forecast->phases, PhaseKind::startup))
        assessment.forecast->predictions.push_back(predictor.predict_likely(
            {.millicores = std::optional<std::int64_t>(), .phase = PhaseKind::startup}));
    return assessment;
} catch (const Error&) {
    // The replay would take too long. The measurements are still worth reporting.
    return assess_without_replay(group, summary);
}

} // namespace

Assessments assess_groups(DemandExtractor& extractor, const Summary& summary,
                          const std::vector<const GroupSummary*>& groups,
                          const AssessOptions& options) {
    const Goal goal(options.goals);
    const unsigned threads = std::clamp(std::thread::hardware_concurrency(), 1U, max_threads);
    Assessments assessments;
    std::deque<std::pair<GroupId, std::future<Assessment>>> running;
    const auto finish_oldest = [&] {
        assessments[running.front().first] = running.front().second.get();
        running.pop_front();
    };
    for (const GroupSummary* group : groups) {
        const bool in_detail =
            std::ranges::count(options.in_detail, group) > 0 && group->stats.usage > Duration();
        const bool has_goal = !options.goals.empty() && group->stats.stalls.lengths.count() > 0;
        TraceDemand demand;
        if (in_detail || has_goal || needs_replay(*group, summary) ||
            (options.for_sizing && group->stats.usage > Duration()))
            demand = extractor.demand_around(group->info.id);
        if (!demand.groups.contains(group->info.id)) {
            assessments[group->info.id] = assess_without_replay(*group, summary);
            continue;
        }
        if (running.size() == threads) {
            show_status(
                format("Predicting for group {} of {}", assessments.size() + 1, groups.size()));
            finish_oldest();
        }
        // If no thread can be started, the work is done when its result is needed.
        running.emplace_back(group->info.id,
                             std::async(std::launch::async | std::launch::deferred, assess_group,
                                        std::move(demand), std::cref(summary), std::cref(*group),
                                        std::cref(goal), in_detail, std::cref(options)));
    }
    while (!running.empty())
        finish_oldest();
    clear_status();
    return assessments;
}

const Assessment* LiveAssessor::latest(GroupId id, const std::function<Summary()>& total_so_far) {
    using namespace std::chrono_literals;
    if (running_.valid() && running_.wait_for(0s) != std::future_status::timeout) {
        latest_ = running_.get();
        id_ = running_id_;
    }
    if (!running_.valid() && (id != running_id_ || now() >= next_start_)) {
        running_id_ = id;
        next_start_ = now() + 5s;
        running_ = std::async(
            std::launch::async | std::launch::deferred,
            [id, total = total_so_far(), demand = extractor_.demand_around(id)]() mutable {
                const auto group = std::ranges::find_if(
                    total.groups, [&](const GroupSummary& one) { return one.info.id == id; });
                return group != total.groups.end() && demand.groups.contains(id) &&
                               needs_replay(*group, total)
                           ? assess_group(std::move(demand), total, *group, Goal(), false, {})
                           : Assessment();
            });
    }
    return latest_ && id_ == id ? &*latest_ : nullptr;
}

} // namespace ts
