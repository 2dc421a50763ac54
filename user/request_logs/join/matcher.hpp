// A Matcher decides which of the selected groups served the requests of each origin.
#pragma once

#include "request_logs/record.hpp"

#include <map>
#include <set>

namespace ts::request_logs {

struct Match {
    // This lists a group that served the requests, and also the groups above it. It is empty if
    // the requests went to a pod or a service that the trace does not have.
    std::vector<GroupId> groups;
    // If this is false, the log names none of the groups, and they are all the selected ones.
    bool by_name = true;
    // This counts the groups that have no other group of the match below them.
    std::size_t innermost = 0;
    // This counts the same groups, but the containers of one pod count as one.
    std::size_t unrelated = 0;
};

class Matcher {
public:
    Matcher(const std::vector<Origin>& origins, bool has_selectors);

    // Follows the events that add, rename and remove groups.
    void update(const Event& event);

    // The result is valid until the next update().
    const Match& match(OriginId origin);

    [[nodiscard]] const std::map<GroupId, Identity>& groups() const { return groups_; }

private:
    // These say which of the log's names occur among the groups.
    struct Overview {
        bool has_pods = false;
        bool names_a_group = false;
        bool names_this_host = false;
        std::set<GroupId> named_as_host = {};
    };

    void set_groups(const event::Snapshot::Contents& snapshot);
    [[nodiscard]] Overview take_overview() const;
    [[nodiscard]] Match find_match(const Names& names, const Overview& overview) const;
    template <typename Test> [[nodiscard]] Match groups_where(const Test& test) const;

    const std::vector<Origin>& origins_;
    bool has_selectors_;
    // These hold the names in the log.
    std::set<std::string_view> pods_;
    std::set<std::string_view> hosts_;
    std::set<std::string_view> services_;

    std::string host_;
    std::map<GroupId, Identity> groups_;
    // These are worked out when they are needed, and forgotten when a group changes.
    std::optional<Overview> overview_;
    std::vector<std::optional<Match>> matches_;
};

} // namespace ts::request_logs
