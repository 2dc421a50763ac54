// From the selectors as typed to a Selection, and to the cgroups that it matches on this node.
#pragma once

#include "cli/parser/common_options.hpp"
#include "domain/cpu_stat.hpp"
#include "domain/selector.hpp"
#include "node/cgroup/cgroups.hpp"
#include "node/names/resolver.hpp"

namespace ts {

// All but --pid, and with no look at the node.
Selection selection_for(const SelectorOptions& select, const CpuMount& mount);

// Those of --cgroup and --pid. Throws a usage Error for one that does not exist.
std::vector<Cgroup> named_cgroups(const SelectorOptions& select, const CpuMount& mount);

// Both together.
Selection selection_on_node(const SelectorOptions& select, const CpuMount& mount);

// Every cgroup with its name, each before those below it.
std::vector<CgroupReading> read_cgroups(const CpuMount& mount, NameResolver& resolver,
                                        bool with_limits);

// The matches that lie below no other.
std::vector<Cgroup> topmost_matches(const Selection& selection,
                                    const std::vector<CgroupReading>& cgroups);

// A sentence for each wish that matches none.
std::vector<std::string> unmatched_among(const Selection& selection,
                                         const std::vector<CgroupReading>& cgroups);

// The selected cgroups, which are shown even with no limit. The probes notice new groups by their
// limits, so one without is found by looking.
class Following {
public:
    Following(const Selection& selection, std::vector<Cgroup> fixed, const CpuMount& mount,
              NameResolver& resolver);

    [[nodiscard]] bool is_due() const;

    // Also tells of selectors that match nothing, if asked to.
    std::vector<Cgroup> look(std::vector<std::string>* unmatched = nullptr);

private:
    Selection open_;
    std::vector<Cgroup> fixed_;
    const CpuMount& mount_;
    NameResolver& resolver_;
    Time due_;
};

} // namespace ts
