// Goals says which goal each workload has.
#pragma once

#include "domain/selector.hpp"
#include "predict/goal.hpp"

namespace ts::rightsize {

class Goals {
public:
    std::vector<Condition> general;

    // The pattern is a namespace, or anything that --pod, --container or --unit takes. The
    // conditions for one pattern add up.
    void add(const std::string& pattern, Condition condition);

    // The last pattern that matches decides. The result stays valid until the next add().
    [[nodiscard]] const std::vector<Condition>& conditions_for(const Identity& identity) const;
    [[nodiscard]] Goal goal_for(const Identity& identity) const {
        return Goal(conditions_for(identity));
    }
    [[nodiscard]] std::vector<Condition> all_conditions() const;
    [[nodiscard]] std::vector<std::string>
    unmatched_among(const std::vector<Identity>& identities) const;

private:
    struct Exception {
        std::string pattern;
        std::vector<Condition> conditions;

        [[nodiscard]] bool matches(const Identity& identity) const;
    };

    std::vector<Exception> exceptions_;
};

} // namespace ts::rightsize
