// Works out the recommendations for the groups of a report.
#pragma once

#include "advice/recommendation.hpp"
#include "predict/demand/extractor.hpp"
#include "query/condition.hpp"

#include <future>

namespace ts {

struct AssessOptions {
    std::vector<Condition> goals = {};
    // These groups are replayed even if they need no change, and get the details of the
    // predictions.
    std::vector<const GroupSummary*> in_detail = {};
    // Every group is replayed, and its start-up is also predicted with no limit.
    bool for_sizing = false;
    bool with_trade_offs = false;
};

Assessments assess_groups(DemandExtractor& extractor, const Summary& summary,
                          const std::vector<const GroupSummary*>& groups,
                          const AssessOptions& options = {});

// A LiveAssessor works on one group at a time while a trace goes on. It uses another thread,
// because the trace would lose events if it had to wait.
class LiveAssessor {
public:
    DemandExtractor& extractor() { return extractor_; }

    // Returns the group's latest assessment, or null if the first is not ready. It covers the time
    // since the trace began, and is renewed every few seconds.
    const Assessment* latest(GroupId id, const std::function<Summary()>& total_so_far);

private:
    DemandExtractor extractor_;
    GroupId id_ = 0;
    std::optional<Assessment> latest_;
    GroupId running_id_ = 0;
    std::future<Assessment> running_;
    Time next_start_;
};

} // namespace ts
