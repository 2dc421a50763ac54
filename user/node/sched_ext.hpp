// A sched_ext scheduler is a BPF program that takes threads away from the kernel's own scheduler.
// It can be started and stopped at any time.
#pragma once

#include "node/rooted_fs.hpp"

namespace ts {

// Returns whether a scheduler is in use now, or nothing if `root` has no sched_ext.
std::optional<bool> is_sched_ext_in_use(const RootedFs& root);

class SchedExtWatch {
public:
    explicit SchedExtWatch(const std::string& root = {});

    // Returns whether a scheduler was in use at any moment since the last call, or for the first
    // call since this object was made.
    bool was_in_use();

private:
    RootedFs root_;
    std::optional<std::string> starts_; // The kernel counts how often a scheduler has started.
    std::optional<bool> is_in_use_;
};

} // namespace ts
