// Advice in sentences, which are the same in every output.
#pragma once

#include "advice/advice.hpp"
#include "output/common/recommendation_wording.hpp"

namespace ts {

// The names in these sentences have been made printable.
struct AdviceText {
    VerdictInfo verdict;
    std::string meaning; // It completes the sentence "NAME is VERDICT: ...".
    std::vector<std::string> evidence;
    RecommendationText recommendation;
};

AdviceText explain(const GroupSummary& group, const Summary& summary,
                   const Assessment* assessment = nullptr);

} // namespace ts
