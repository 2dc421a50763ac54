#include "domain/k8s_resources.hpp"
#include "support.hpp"

namespace ts {
namespace {

TEST(ACpuRequest, BecomesTheSharesAndWeightsThatKubernetesPublishes) {
    for (const auto& [request, shares, linear, quadratic] :
         std::vector<std::array<std::uint32_t, 4>>{{100, 102, 4, 17},
                                                   {250, 256, 10, 35},
                                                   {500, 512, 20, 59},
                                                   {1000, 1024, 39, 100},
                                                   {3000, 3072, 118, 240},
                                                   {1, 2, 1, 1},
                                                   {300000, 262144, 10000, 10000}}) {
        EXPECT_EQ(shares_for(request), shares);
        EXPECT_EQ(weight_for(request, WeightFormula::linear), linear);
        EXPECT_EQ(weight_for(request, WeightFormula::quadratic), quadratic);
    }
}

TEST(AWeight, MapsBackToExactlyTheCpuRequestsThatGiveIt) {
    for (const WeightFormula formula :
         {WeightFormula::shares, WeightFormula::linear, WeightFormula::quadratic}) {
        for (std::int64_t request = 30; request < 9000; request += 37) {
            const std::uint32_t weight = weight_for(request, formula);
            const Range range = requests_for(weight, formula).value_or(Range());
            ASSERT_TRUE(range.min <= request && request <= range.max);
            ASSERT_LT(weight_for(range.min - 1, formula), weight);
            ASSERT_GT(weight_for(range.max + 1, formula), weight);
        }
    }
}

TEST(ALimit, BecomesAQuotaOfAtLeastAMillisecondWhichSystemdRoundsUp) {
    EXPECT_EQ(quota_for(1200, 100ms), 120ms);
    EXPECT_EQ(quota_for(5, 100ms), 1ms);
    EXPECT_EQ(systemd_quota_for(1201, 100ms), 121ms);
    EXPECT_EQ(systemd_quota_for(1200, 100ms), 120ms);
}

} // namespace
} // namespace ts
