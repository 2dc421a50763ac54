// Counting values in bounded memory.
#pragma once

#include "event.hpp"

namespace ts {

// Counts by bucket number. Only the span from the lowest to the highest in use takes memory.
class Buckets {
public:
    void add(std::size_t index, std::uint64_t count = 1);
    void merge(const Buckets& other);

    [[nodiscard]] std::size_t first() const { return first_; }
    [[nodiscard]] const std::vector<std::uint64_t>& counts() const { return counts_; }

private:
    std::size_t first_ = 0;
    std::vector<std::uint64_t> counts_;
};

// The buckets that are shown. Each holds the values above the bound before it, up to its own.

// Doubling, with a bound at 1 ms; the lowest ends at 125 µs.
std::size_t duration_bucket(Duration duration);
Duration duration_bound(std::size_t index);

// 1, 2, 4, 8 and so on.
std::size_t count_bucket(std::uint32_t count);
std::uint64_t count_bound(std::size_t index);

// Tenths up to the whole, then 125%, 150%, 200% and doubling.
std::size_t share_bucket(Duration part, Duration whole);
double share_bound(std::size_t index);

// The count and the extremes are exact, values below 64 too, and percentiles within 1.6%.
class Percentiles {
public:
    void add(std::uint64_t value);
    void merge(const Percentiles& other);

    [[nodiscard]] std::uint64_t count() const { return count_; }
    [[nodiscard]] std::uint64_t max() const { return max_; }

    // The smallest value that `percent` of all do not exceed, or 0 if there are none.
    [[nodiscard]] std::uint64_t at(unsigned percent) const;
    [[nodiscard]] Duration time_at(unsigned percent) const {
        return Duration(static_cast<Duration::rep>(at(percent)));
    }

private:
    Buckets buckets_;
    std::uint64_t count_ = 0;
    std::uint64_t min_ = UINT64_MAX;
    std::uint64_t max_ = 0;
};

} // namespace ts
