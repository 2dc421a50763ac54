// Advice in sentences, which are the same in every output.
#pragma once

#include "advice/advice.hpp"

namespace ts {

// The names in these sentences have been made printable.
struct AdviceText {
    VerdictInfo verdict;
    std::string meaning; // It completes the sentence "NAME is VERDICT: ...".
    std::vector<std::string> evidence;
    std::vector<std::string> recommendations; // Each one states its cost.
    std::optional<std::string> will_not_help;
};

AdviceText put_into_words(const Advice& advice);

inline AdviceText explain(const GroupSummary& group, const Summary& summary) {
    return put_into_words(advise(group, summary));
}

} // namespace ts
