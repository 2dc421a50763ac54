#include "predict/model/margin.hpp"

#include "base/units.hpp"

#include <numeric>

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr Duration window = 100ms;
// Even the same requests need a little more or less CPU time in another run.
constexpr double min_margin = 0.03;
constexpr double max_margin = 0.3;

} // namespace

Margin::Margin(const JobList& list) {
    Time window_end = Time::min();
    for (const simulator::Job& job : list.jobs) {
        if (job.arrival >= window_end) {
            peaks_.emplace_back();
            window_end = job.arrival + window;
        }
        peaks_.back() += job.work;
    }
    std::ranges::sort(peaks_, std::greater());
}

// The size of the k-th largest peak is known to about the mean excess of the larger peaks, divided
// by the square root of k.
double Margin::under(const Limit& limit) const {
    if (peaks_.size() < 2)
        return max_margin;
    const Duration allowed =
        limit.quota ? scaled(window, ratio(*limit.quota, limit.period)) : Duration::max();
    const std::ptrdiff_t over =
        std::ranges::lower_bound(peaks_, allowed, std::greater()) - peaks_.begin();
    const std::ptrdiff_t used =
        std::min(std::max<std::ptrdiff_t>(over, 16), std::ssize(peaks_) / 2);
    const Duration mean = std::reduce(peaks_.begin(), peaks_.begin() + used) / used;
    const double excess = 1 - ratio(peaks_[static_cast<std::size_t>(used)], mean);
    return std::min(min_margin + excess / 2 / std::sqrt(static_cast<double>(over + 1)), max_margin);
}

} // namespace ts
