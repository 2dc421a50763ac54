#include "request_logs/join/clock_check.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ts::request_logs {
namespace {

using namespace std::chrono_literals;

// Shifts are tried in steps of this size.
constexpr Duration step = 1ms;
// A reply that was sent just before a freeze reaches the client a little later, and a log rounds
// its times. So this much of each end of a freeze is ignored.
constexpr Duration margin = 2ms;
// A request that waited in a socket is read within about this time after the freeze.
constexpr Duration late_start = 12ms;
// Fewer replies or freezes than this prove nothing.
constexpr std::uint32_t min_evidence = 4;
// The rate of replies is measured over this much time on each side of a freeze.
constexpr Duration rate_window = 1s;
// The log is counted in parts of about this length, which bounds the memory.
constexpr Duration part_length = 2min;

// ReplyCounts answers questions about a part of the log in constant time. Its times are numbers of
// steps since the start of the part.
class ReplyCounts {
public:
    ReplyCounts(const GroupRequests& requests, WallInterval part)
        : start_(part.start), ended_before_(step_of(part.end) + 2),
          earliest_start_(ended_before_.size(), INT64_MAX) {
        for (SortedRecords::Cursor cursor(requests.records, part.start);
             cursor.current() != nullptr && cursor.current()->end <= part.end; cursor.advance()) {
            const Record& record = *cursor.current();
            if (!requests.served[record.origin])
                continue;
            const std::size_t end = step_of(record.end);
            ++ended_before_[end + 1];
            earliest_start_[end] =
                std::min(earliest_start_[end], (record.end - record.latency - start_) / step);
        }
        std::partial_sum(ended_before_.begin(), ended_before_.end(), ended_before_.begin());
        std::partial_sum(earliest_start_.rbegin(), earliest_start_.rend(), earliest_start_.rbegin(),
                         [](auto one, auto other) { return std::min(one, other); });
    }

    [[nodiscard]] std::size_t step_of(WallTime time) const {
        return static_cast<std::size_t>((time - start_) / step);
    }
    [[nodiscard]] std::uint64_t replies(std::size_t from, std::size_t to) const {
        return ended_before_[to] - ended_before_[from];
    }
    // Returns whether some request started by `from`, and had not ended before `to`.
    [[nodiscard]] bool has_request_across(std::size_t from, std::size_t to) const {
        return earliest_start_[to] <= static_cast<std::int64_t>(from);
    }

private:
    WallTime start_;
    std::vector<std::uint64_t> ended_before_;
    std::vector<std::int64_t> earliest_start_; // This is of the requests that end then or later.
};

// A Fit says how well the log agrees with the freezes, after one shift.
struct Fit {
    std::uint64_t replies_inside = 0;
    double by_chance = 0;      // This many replies would be inside if the freezes had no effect.
    std::uint32_t covered = 0; // The log has replies near this many freezes.
    // A freeze is explained if a request waited through it, and almost no reply fell inside it.
    std::uint32_t explained = 0;
};

struct Search {
    Duration reach{}; // Shifts up to this size are tried, in both directions.
    // A server starts its clock when it reads a request. So a request that waited through a freeze
    // can seem to start just after it.
    bool allows_late_start = false;
};

// The first fit is for the shift -reach, and the last one is for +reach.
void add_freeze(std::vector<Fit>& fits, const ReplyCounts& counts, WallInterval freeze,
                Search search) {
    constexpr auto window = static_cast<std::size_t>(rate_window / step);
    std::size_t from = counts.step_of(freeze.start + margin + search.reach);
    std::size_t to = counts.step_of(freeze.end - margin + search.reach);
    const double share =
        static_cast<double>(to - from) / static_cast<double>(to - from + 2 * window);
    const std::size_t latest_start =
        search.allows_late_start ? to - from + static_cast<std::size_t>(late_start / step) : 0;
    for (Fit& fit : fits) {
        const std::uint64_t inside = counts.replies(from, to);
        const std::uint64_t nearby = counts.replies(from - window, to + window);
        const double by_chance = share * static_cast<double>(nearby);
        fit.replies_inside += inside;
        fit.by_chance += by_chance;
        fit.covered += nearby > 0 ? 1 : 0;
        if (static_cast<double>(inside) <= 0.1 * by_chance &&
            counts.has_request_across(from + latest_start, to))
            ++fit.explained;
        --from;
        --to;
    }
}

std::vector<Fit> try_shifts(const GroupRequests& requests, std::span<const WallInterval> freezes,
                            Search search) {
    std::vector<Fit> fits(static_cast<std::size_t>(2 * search.reach / step) + 1);
    const Duration around = search.reach + rate_window;
    while (!freezes.empty()) {
        WallInterval part = freezes.front();
        std::size_t taken = 1;
        // The wall clock can be set back, and then a later freeze starts earlier.
        for (; taken < freezes.size() && freezes[taken].start >= part.end &&
               freezes[taken].start - part.end < 2 * around &&
               freezes[taken].end - part.start < part_length;
             ++taken)
            part.end = freezes[taken].end;
        if (part.end - part.start < part_length) {
            const ReplyCounts counts(requests, {part.start - around, part.end + around});
            for (const WallInterval& freeze : freezes.first(taken))
                add_freeze(fits, counts, freeze, search);
        }
        freezes = freezes.subspan(taken);
    }
    return fits;
}

// Returns the probability of at least `successes` in `tries`.
double binomial_tail(std::uint32_t successes, std::uint32_t tries, double probability) {
    double sum = 0;
    for (std::uint32_t count = successes; count <= tries; ++count)
        sum += std::exp(std::lgamma(tries + 1) - std::lgamma(count + 1) -
                        std::lgamma(tries - count + 1) + count * std::log(probability) +
                        (tries - count) * std::log1p(-probability));
    return sum;
}

// A Peak is a range of neighbouring shifts that fit well.
struct Peak {
    Duration shift{}; // This is the middle of the best shifts in the range.
    Fit fit;
};

// Returns the ranges in which at least `level` freezes are explained.
std::vector<Peak> find_peaks(const std::vector<Fit>& fits, double level) {
    constexpr std::size_t max_gap = 5;
    std::vector<Peak> peaks;
    std::size_t first_best = 0;
    std::size_t last_good = 0;
    for (std::size_t index = 0; index < fits.size(); ++index) {
        const Fit& fit = fits[index];
        if (fit.explained < level)
            continue;
        if (peaks.empty() || index > last_good + max_gap)
            peaks.emplace_back();
        last_good = index;
        Peak& peak = peaks.back();
        if (fit.explained > peak.fit.explained)
            first_best = index;
        if (fit.explained >= peak.fit.explained)
            peak = {step * static_cast<int>((first_best + index) / 2) - max_clock_shift, fit};
    }
    return peaks;
}

bool has_replies_while_frozen(const Fit& fit) {
    return fit.replies_inside >= min_evidence &&
           static_cast<double>(fit.replies_inside) >= 0.25 * fit.by_chance;
}

// Returns whether the best shift fits well, better than no shift, and better than luck would.
bool is_convincing(const Fit& best, const std::vector<Fit>& fits) {
    double explained = 0;
    double covered = 0;
    for (const Fit& fit : fits) {
        explained += fit.explained;
        covered += fit.covered;
    }
    const double by_chance = std::clamp(explained / std::max(covered, 1.0), 1e-6, 1 - 1e-6);
    // About this many of the shifts differ enough to be separate chances of a lucky fit.
    constexpr double independent_shifts = 1000;
    const Fit& unshifted = fits[fits.size() / 2];
    const bool is_better = has_replies_while_frozen(unshifted) ||
                           (best.explained >= unshifted.explained + min_evidence &&
                            unshifted.explained < 0.9 * best.explained);
    return best.explained >= 0.8 * best.covered &&
           static_cast<double>(best.replies_inside) <= 0.1 * best.by_chance && is_better &&
           independent_shifts * binomial_tail(best.explained, best.covered, by_chance) < 0.05;
}

void find_shift(const std::vector<Fit>& fits, ClockMismatch& mismatch) {
    const Fit& best = *std::ranges::max_element(fits, {}, &Fit::explained);
    if (!is_convincing(best, fits))
        return;

    // Of the shifts that fit about equally well, the smallest is the most likely.
    std::vector<Peak> peaks = find_peaks(fits, 0.9 * best.explained);
    std::ranges::sort(peaks, {}, [](const Peak& peak) { return std::chrono::abs(peak.shift); });
    const auto likeliest = std::ranges::find_if(
        peaks, [&](const Peak& peak) { return peak.fit.explained >= 0.98 * best.explained; });
    mismatch.shift = likeliest->shift;
    if (peaks.size() > 1)
        mismatch.other_shift = peaks[likeliest == peaks.begin() ? 1 : 0].shift;
}

} // namespace

std::optional<ClockMismatch> check_clock(const GroupRequests& requests,
                                         std::span<const WallInterval> freezes) {
    const Fit unshifted = try_shifts(requests, freezes, {}).front();
    const bool replied_while_frozen = has_replies_while_frozen(unshifted);
    if (!replied_while_frozen && unshifted.explained >= 0.9 * unshifted.covered)
        return std::nullopt;

    ClockMismatch mismatch{replied_while_frozen ? unshifted.replies_inside : 0};
    find_shift(try_shifts(requests, freezes, {max_clock_shift}), mismatch);
    if (!mismatch.shift && requests.timed_by_server && replied_while_frozen)
        find_shift(try_shifts(requests, freezes, {max_clock_shift, true}), mismatch);
    // Work that is not for a request can also cause freezes, so those alone prove nothing.
    return replied_while_frozen || mismatch.shift ? std::optional(mismatch) : std::nullopt;
}

} // namespace ts::request_logs
