// This searches for the smallest change that meets a goal.
#pragma once

#include "predict/predictor.hpp"
#include "query/condition.hpp"

namespace ts {

// A Goal is met if all its conditions hold.
class Goal {
public:
    // With no conditions, it is the default goal.
    explicit Goal(std::vector<Condition> conditions = {});

    [[nodiscard]] std::string text() const;
    [[nodiscard]] bool is_default() const;
    // The group is the summary's first.
    [[nodiscard]] bool holds_in(const Summary& summary) const;
    // Returns nothing if the trace does not measure what the goal tests.
    [[nodiscard]] std::optional<bool> measured_in(const GroupSummary& group,
                                                  const Summary& summary) const;
    // Every condition must be about `stalled_share`.
    [[nodiscard]] bool allows_stalled_share(double share) const;

private:
    std::vector<Condition> conditions_;
};

// Returns the lowest of the round values that the searches try that is at least `millicores`.
std::int64_t round_limit_up(std::int64_t millicores);

// Returns the prediction for one change, and whether it meets the goal.
GoalResult judge(const Goal& goal, const Predictor& predictor, const Change& change,
                 Parameter parameter);

// Each of these changes one parameter on top of `base`.
// If no limit of `min` millicores or more meets the goal, the result has no limit.
GoalResult smallest_limit(const Goal& goal, const Predictor& predictor, Change base,
                          std::int64_t min = 0);
GoalResult smallest_burst(const Goal& goal, const Predictor& predictor, Change base);
// This tries `most` threads and fewer.
GoalResult best_threads(const Goal& goal, const Predictor& predictor, Change base,
                        std::uint32_t most);

// Returns the time that matters to users: the time to finish if there is one, or else the latency.
Duration slowness_of(const Prediction& prediction);

} // namespace ts
