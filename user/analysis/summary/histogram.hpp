// These classes count values in bounded memory.
#pragma once

#include "event.hpp"

#include <algorithm>
#include <bit>

namespace ts {

// Buckets holds counts by bucket number. Only the range from the lowest to the highest used bucket
// takes memory.
class Buckets {
public:
    void add(std::size_t index, std::uint64_t count = 1) {
        if (index - first_ >= counts_.size()) [[unlikely]]
            grow_to(index);
        counts_[index - first_] += count;
    }
    void merge(const Buckets& other);

    [[nodiscard]] std::size_t first() const { return first_; }
    [[nodiscard]] const std::vector<std::uint64_t>& counts() const { return counts_; }
    [[nodiscard]] std::uint64_t at(std::size_t index) const {
        return index - first_ < counts_.size() ? counts_[index - first_] : 0;
    }

private:
    void grow_to(std::size_t index);

    std::size_t first_ = 0;
    std::vector<std::uint64_t> counts_;
};

// These functions define the buckets that are shown. A bucket holds the values above the previous
// bound, up to and including its own bound.

// The bounds double, starting at 125 µs, so one of them is 1 ms.
std::size_t duration_bucket(Duration duration);
Duration duration_bound(std::size_t index);

// The bounds are 1, 2, 4, 8 and so on.
std::size_t count_bucket(std::uint32_t count);
std::uint64_t count_bound(std::size_t index);

// The bounds are 10%, 20% and so on up to 100%, then 125%, 150% and 200%. After that they double.
std::size_t share_bucket(Duration part, Duration whole);
double share_bound(std::size_t index);

// The count, the minimum, the maximum and values below 64 are exact. Percentiles are within 1.6%.
class Percentiles {
public:
    // Each power of two is divided into 32 buckets, so every value is within 1/64 of its bucket's
    // middle.
    static constexpr unsigned fine_bits = 5;
    static std::size_t bucket_of(std::uint64_t value) {
        const auto shift = static_cast<unsigned>(std::bit_width(value >> (fine_bits + 1)));
        return (std::size_t{shift} << fine_bits) + (value >> shift);
    }

    void add(std::uint64_t value, std::uint64_t count = 1) {
        buckets_.add(bucket_of(value), count);
        count_ += count;
        min_ = std::min(min_, value);
        max_ = std::max(max_, value);
    }
    void add(Duration value) { add(static_cast<std::uint64_t>(value.count())); }
    void merge(const Percentiles& other);

    [[nodiscard]] std::uint64_t count() const { return count_; }
    [[nodiscard]] std::uint64_t max() const { return max_; }

    // Returns the smallest value that `percent` of the values do not exceed, or 0 if there are no
    // values.
    [[nodiscard]] std::uint64_t at(unsigned percent) const;
    [[nodiscard]] Duration time_at(unsigned percent) const {
        return Duration(static_cast<Duration::rep>(at(percent)));
    }

    // Returns the sum of the `count` largest values.
    [[nodiscard]] double sum_of_largest(std::uint64_t count) const;
    // `amounts` holds a sum for each bucket, of some amount that belongs to each value. Returns the
    // part of it that belongs to the `count` largest values.
    [[nodiscard]] double sum_for_largest(std::uint64_t count, const Buckets& amounts) const;

private:
    // Adds up `average(bucket)` once for each of the `count` largest values.
    double add_up_largest(std::uint64_t count, auto average) const;

    Buckets buckets_;
    std::uint64_t count_ = 0;
    std::uint64_t min_ = UINT64_MAX;
    std::uint64_t max_ = 0;
};

} // namespace ts
