// A recommendation in sentences and rows, for every output. The names in them are printable.
#pragma once

#include "advice/recommendation.hpp"
#include "output/common/config_snippets.hpp"
#include "output/common/labels.hpp"

namespace ts {

struct RecommendationText {
    // A Step is something to do, with the commands that do it on the group's platform.
    struct Step {
        std::string sentence;
        std::vector<ConfigSnippet> snippets = {};
    };

    std::vector<Step> steps;
    std::vector<std::vector<Row>>
        tables; // There is one for each phase. Its first row is a heading.
    std::vector<std::string> notes;
    std::optional<std::string> better_trace; // This command records what the trace lacks.
};

// Returns nothing if the recommendation does not come from a replay.
std::optional<RecommendationText> recommendation_text(const Assessment& assessment,
                                                      const Host& host);

std::string choice_sentence(const Choice& choice, const Forecast& forecast);
// Returns what the choice costs, in a few words.
std::string cost_of(const Choice& choice, const Forecast& forecast);

} // namespace ts
