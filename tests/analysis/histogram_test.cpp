#include "analysis/summary/histogram.hpp"

#include "support.hpp"

#include <cmath>
#include <random>

namespace ts {
namespace {

TEST(Percentiles, AreWithinTwoPercentOfTheSortedValuesAlsoAfterAMerge) {
    for (unsigned seed = 1; seed <= 50; ++seed) {
        std::mt19937 random(seed);
        std::uniform_real_distribution<double> exponent(0, seed);
        std::vector<std::uint64_t> values(1 + random() % 2000);
        std::array<Percentiles, 2> halves;
        for (std::uint64_t& value : values) {
            value = static_cast<std::uint64_t>(std::exp2(exponent(random)));
            halves[random() % 2].add(value);
        }
        halves[0].merge(halves[1]);
        std::ranges::sort(values);
        EXPECT_EQ(halves[0].count(), values.size());
        EXPECT_EQ(halves[0].max(), values.back());
        for (const unsigned percent : {1U, 50U, 90U, 99U}) {
            const auto rank = std::size_t(std::ceil(double(values.size() * percent) / 100));
            const auto exact = double(values[rank - 1]);
            EXPECT_NEAR(double(halves[0].at(percent)), exact, 0.02 * exact) << seed;
        }
    }
}

TEST(Percentiles, OfNothingAreZeroAndOfOneValueAreThatValue) {
    Percentiles values;
    EXPECT_EQ(values.at(99), 0U);
    values.add(75'000'001);
    values.add(75'000'001);
    EXPECT_EQ(values.at(50), 75'000'001U);
}

TEST(Buckets, HoldAValueThatEqualsTheirBound) {
    EXPECT_EQ(duration_bound(duration_bucket(64ms)), 64ms);
    EXPECT_EQ(duration_bound(duration_bucket(64ms + 1ns)), 128ms);
    EXPECT_EQ(duration_bound(duration_bucket(1ns)), 125us);
    EXPECT_EQ(count_bound(count_bucket(8)), 8U);
    EXPECT_EQ(count_bound(count_bucket(9)), 16U);
    for (const auto& [part, bound] : {std::pair(0, 0.1),
                                      {30, 0.3},
                                      {31, 0.4},
                                      {100, 1},
                                      {101, 1.25},
                                      {150, 1.5},
                                      {151, 2},
                                      {201, 4},
                                      {900, 16}})
        EXPECT_EQ(share_bound(share_bucket(part * 1ms, 100ms)), bound) << part;
}

} // namespace
} // namespace ts
