// The outputs of the `profile` command.
#pragma once

#include "analysis/summary/summary.hpp"
#include "output/common/view_options.hpp"

namespace ts {

struct ProfileView {
    const Summary& summary;
    std::vector<const GroupSummary*> groups; // Each has a profile. The worst comes first.
    During during = During::all;
    std::optional<std::size_t> functions = {};
};

std::string profile_text(const ProfileView& profiles, const ViewOptions& view);
std::string profile_json(const ProfileView& profiles, const ViewOptions& view);

} // namespace ts
