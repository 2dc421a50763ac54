#include "analysis/summary/histogram.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ts {
namespace {

constexpr Duration lowest_bound = std::chrono::microseconds(125);

constexpr unsigned fine_bits = Percentiles::fine_bits;

std::uint64_t fine_middle(std::size_t index) {
    const std::size_t shift = std::max<std::size_t>(index >> fine_bits, 1) - 1;
    const std::uint64_t low = (index - (shift << fine_bits)) << shift;
    return low + (std::uint64_t{1} << shift) / 2;
}

std::size_t doublings_to_reach(std::uint64_t value) {
    return value <= 1 ? 0 : static_cast<std::size_t>(std::bit_width(value - 1));
}

std::uint64_t divide_up(Duration part, Duration whole) {
    return part.count() <= 0 ? 0
                             : static_cast<std::uint64_t>((part.count() - 1) / whole.count() + 1);
}

} // namespace

void Buckets::grow_to(std::size_t index) {
    if (counts_.empty())
        first_ = index;
    if (index < first_) {
        counts_.insert(counts_.begin(), first_ - index, 0);
        first_ = index;
    }
    if (index - first_ >= counts_.size())
        counts_.resize(index - first_ + 1);
}

void Buckets::merge(const Buckets& other) {
    for (std::size_t i = 0; i < other.counts_.size(); ++i)
        add(other.first_ + i, other.counts_[i]);
}

std::size_t duration_bucket(Duration duration) {
    return doublings_to_reach(divide_up(duration, lowest_bound));
}

Duration duration_bound(std::size_t index) {
    return lowest_bound * (std::int64_t{1} << index);
}

std::size_t count_bucket(std::uint32_t count) {
    return doublings_to_reach(count);
}

std::uint64_t count_bound(std::size_t index) {
    return std::uint64_t{1} << index;
}

std::size_t share_bucket(Duration part, Duration whole) {
    if (part <= whole)
        return std::max<std::size_t>(divide_up(part * 10, whole), 1) - 1;
    const std::uint64_t quarters = divide_up(part * 4, whole);
    return quarters <= 6 ? quarters + 5 : 11 + doublings_to_reach(divide_up(part, whole));
}

double share_bound(std::size_t index) {
    if (index < 10)
        return static_cast<double>(index + 1) / 10;
    return index < 12 ? static_cast<double>(index - 5) / 4
                      : std::ldexp(1.0, static_cast<int>(index) - 11);
}

double Percentiles::add_up_largest(std::uint64_t count, auto average) const {
    double sum = 0;
    for (std::size_t index = buckets_.first() + buckets_.counts().size();
         count > 0 && index-- > buckets_.first();) {
        if (const std::uint64_t taken = std::min(count, buckets_.at(index)); taken > 0) {
            sum += static_cast<double>(taken) * average(index);
            count -= taken;
        }
    }
    return sum;
}

double Percentiles::sum_of_largest(std::uint64_t count) const {
    return add_up_largest(count, [&](std::size_t index) {
        return static_cast<double>(std::clamp(fine_middle(index), min_, max_));
    });
}

double Percentiles::sum_for_largest(std::uint64_t count, const Buckets& amounts) const {
    return add_up_largest(count, [&](std::size_t index) {
        return static_cast<double>(amounts.at(index)) / static_cast<double>(buckets_.at(index));
    });
}

void Percentiles::merge(const Percentiles& other) {
    buckets_.merge(other.buckets_);
    count_ += other.count_;
    min_ = std::min(min_, other.min_);
    max_ = std::max(max_, other.max_);
}

std::uint64_t Percentiles::at(unsigned percent) const {
    const std::uint64_t rank = (count_ * percent + 99) / 100;
    if (rank >= count_)
        return max_;
    std::uint64_t seen = 0;
    std::size_t index = buckets_.first();
    for (const std::uint64_t count : buckets_.counts()) {
        seen += count;
        if (seen >= rank)
            break;
        ++index;
    }
    return std::clamp(fine_middle(index), min_, max_);
}

} // namespace ts
