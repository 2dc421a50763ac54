#include "analysis/profile/findings.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace ts {
namespace {

constexpr double min_periods = 4;
constexpr double min_excess = 0.1;
constexpr double min_standard_errors = 3;
constexpr std::size_t max_differences = 3;
// A function and its callers differ by nearly the same amount. Those that reach this part of the
// largest difference are taken as equal.
constexpr double nearly = 0.9;

// A node's samples are left out if its flag in `is_explained` is set.
std::vector<SampleCounts> sum_subtrees(const Profile& profile,
                                       const std::vector<bool>& is_explained) {
    const std::vector<CallNode>& nodes = profile.nodes();
    std::vector<SampleCounts> sums(nodes.size());
    for (std::size_t i = nodes.size() - 1; i > 0; --i) {
        if (!is_explained[i])
            sums[i] += nodes[i].running;
        sums[nodes[i].parent] += sums[i];
    }
    return sums;
}

std::vector<FunctionCounts> sum_functions(const Profile& profile,
                                          const std::vector<SampleCounts>& subtrees) {
    std::vector<FunctionCounts> counts(profile.functions().size());
    std::vector<std::uint64_t> largest(counts.size());
    for (std::size_t i = 0; i < counts.size(); ++i)
        counts[i].function = &profile.functions()[i];
    for (std::size_t i = 1; i < profile.nodes().size(); ++i) {
        const CallNode& node = profile.nodes()[i];
        FunctionCounts& one = counts[node.function];
        one.running += node.running;
        if (node.is_recursive)
            continue;
        one.with_calls += subtrees[i];
        if (subtrees[i].in() > largest[node.function]) {
            largest[node.function] = subtrees[i].in();
            one.depth = node.depth;
        }
    }
    return counts;
}

// This compares two proportions after the arcsine transformation, which also holds near 0 and 1.
// Each period counts as only one observation.
bool is_clear(const Profile& profile, const SampleCounts& part) {
    const auto angle = [&](During during) {
        return 2 * std::asin(std::sqrt(share_of(part, profile.samples(), during)));
    };
    const double error = std::sqrt(1 / profile.effective_periods(During::stalled) +
                                   1 / profile.effective_periods(During::calm));
    return excess_of(part, profile.samples()) >= min_excess &&
           angle(During::stalled) - angle(During::calm) >= min_standard_errors * error;
}

// The program's own function says most about what to change, and the innermost one is most precise.
auto usefulness_of(const FunctionCounts& counts) {
    const Function& function = *counts.function;
    return std::tuple(!function.is_thread, function.frame.kind != FrameKind::kernel,
                      !function.is_standard_library, !is_entry_point(function.frame), counts.depth);
}

std::optional<std::uint32_t> most_different_function(const Profile& profile,
                                                     const std::vector<FunctionCounts>& all,
                                                     const std::vector<bool>& is_explained) {
    const std::vector<FunctionCounts> rest =
        sum_functions(profile, sum_subtrees(profile, is_explained));
    const auto excess = [&](std::uint32_t i) {
        return excess_of(rest[i].with_calls, profile.samples());
    };
    std::vector<std::uint32_t> candidates;
    double largest = 0;
    for (std::uint32_t i = 1; i < rest.size(); ++i) {
        if (rest[i].function->frame.function.empty() || !is_clear(profile, rest[i].with_calls) ||
            !is_clear(profile, all[i].with_calls))
            continue;
        candidates.push_back(i);
        largest = std::max(largest, excess(i));
    }
    std::erase_if(candidates, [&](std::uint32_t i) { return excess(i) < nearly * largest; });
    if (candidates.empty())
        return std::nullopt;
    return std::ranges::max(candidates, {},
                            [&](std::uint32_t i) { return usefulness_of(rest[i]); });
}

} // namespace

std::vector<SampleCounts> count_with_calls(const Profile& profile) {
    return sum_subtrees(profile, std::vector<bool>(profile.nodes().size()));
}

std::vector<FunctionCounts> count_by_function(const Profile& profile) {
    return sum_functions(profile, count_with_calls(profile));
}

std::vector<FunctionCounts> busiest_functions(const Profile& profile, During during) {
    std::vector<FunctionCounts> counts = count_by_function(profile);
    std::erase_if(counts, [&](const FunctionCounts& one) {
        return one.function->is_thread || one.with_calls.in(during) == 0;
    });
    std::ranges::stable_sort(counts, std::greater(), [&](const FunctionCounts& one) {
        return std::pair(one.running.in(during), one.with_calls.in(during));
    });
    return counts;
}

SampleCounts count_work(const Profile& profile, RuntimeWork work) {
    SampleCounts samples;
    for (const CallNode& node : profile.nodes())
        samples += node.work == work ? node.running : SampleCounts();
    return samples;
}

bool can_compare(const Profile& profile) {
    return std::ranges::all_of(std::array{During::stalled, During::calm}, [&](During during) {
        return profile.samples().in(during) >= min_samples_to_compare &&
               profile.effective_periods(during) >= min_periods;
    });
}

std::vector<Difference> find_differences(const Profile& profile) {
    if (!can_compare(profile))
        return {};
    const std::vector<CallNode>& nodes = profile.nodes();
    std::vector<Difference> differences;
    std::vector<bool> is_explained(nodes.size());
    for (const RuntimeWork work : {RuntimeWork::garbage_collection, RuntimeWork::jit_compilation}) {
        const SampleCounts samples = count_work(profile, work);
        if (!is_clear(profile, samples))
            continue;
        differences.push_back({work, nullptr, samples});
        for (std::size_t i = 0; i < nodes.size(); ++i)
            is_explained[i] = is_explained[i] || nodes[i].work == work;
    }
    const std::vector<FunctionCounts> all = count_by_function(profile);
    while (differences.size() < max_differences) {
        const auto function = most_different_function(profile, all, is_explained);
        if (!function)
            break;
        differences.push_back(
            {RuntimeWork::none, all[*function].function, all[*function].with_calls});
        for (std::size_t i = 1; i < nodes.size(); ++i)
            is_explained[i] =
                is_explained[i] || is_explained[nodes[i].parent] || nodes[i].function == *function;
    }
    std::ranges::stable_sort(differences, std::greater(), [&](const Difference& one) {
        return excess_of(one.samples, profile.samples());
    });
    return differences;
}

} // namespace ts
