// The `profile` command says which code used the quota.
#pragma once

#include "analysis/profile/profile.hpp"
#include "app/options.hpp"
#include "output/common/view_options.hpp"

namespace ts {

struct ProfileOptions {
    SourceOptions source;
    OutputOptions output;
    ViewOptions view;
    During during = During::all;
    std::optional<std::size_t> functions;
};

ExitStatus run_profile(ProfileOptions options);

} // namespace ts
