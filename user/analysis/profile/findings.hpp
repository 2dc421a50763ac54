// Says which functions a profile's samples were in, and what was different in the stalled periods.
#pragma once

#include "analysis/profile/profile.hpp"

namespace ts {

struct FunctionCounts {
    const Function* function = nullptr;
    SampleCounts running = {};
    SampleCounts with_calls = {}; // These include the samples in the functions that it called.
    std::uint8_t depth = 0;       // Most of its samples have it this far from the root.
};

// Returns an entry for each of the profile's functions, in the same order.
std::vector<FunctionCounts> count_by_function(const Profile& profile);

// Returns the functions that have samples in those periods, with the one that ran most first.
std::vector<FunctionCounts> busiest_functions(const Profile& profile, During during = During::all);

// Returns the samples of each node and of all nodes below it.
std::vector<SampleCounts> count_with_calls(const Profile& profile);

SampleCounts count_work(const Profile& profile, RuntimeWork work);

// A Difference is a function, or work of the runtime, that took clearly more of the CPU time in the
// stalled periods than in the calm ones.
struct Difference {
    RuntimeWork work = RuntimeWork::none;
    const Function* function = nullptr; // This is null for work of the runtime.
    SampleCounts samples;
};

// A share of fewer samples than this says too little.
constexpr std::uint64_t min_samples_to_compare = 30;

// Returns whether both kinds of period have enough samples to be compared.
bool can_compare(const Profile& profile);

// Returns at most three, with the largest first. Each explains other samples than those before it.
// A difference that could be chance is left out.
std::vector<Difference> find_differences(const Profile& profile);

inline double share_of(const SampleCounts& part, const SampleCounts& whole, During during) {
    return whole.in(during) > 0
               ? static_cast<double>(part.in(during)) / static_cast<double>(whole.in(during))
               : 0;
}

// Returns how much larger the share is in the stalled periods than in the calm ones.
inline double excess_of(const SampleCounts& part, const SampleCounts& whole) {
    return share_of(part, whole, During::stalled) - share_of(part, whole, During::calm);
}

} // namespace ts
