// A SizingSeries holds what `serve --sizing` exports for one container, across its restarts.
#pragma once

#include "sizing/meters.hpp"

namespace ts {

struct SizingSeries {
    // Every text is printable().
    struct Description {
        std::string id;            // The replicas of a container share this name.
        std::string limit;         // This is in cores, or is "none".
        std::vector<Label> labels; // These are the labels of throttlescope_sizing_info.
    };

    std::shared_ptr<const Description> description;
    bool is_running = false;
    sizing::Reading total;
    std::string counted_limit; // The total's time stalled is for this limit.
    // Each peak covers ten seconds, and the latest comes first.
    std::array<float, 13> peaks{};

    void describe(const GroupInfo& group, int cgroup_version);
    void add(const sizing::Reading& reading);
    void rotate_peaks();
    [[nodiscard]] double peak() const;
};

} // namespace ts
