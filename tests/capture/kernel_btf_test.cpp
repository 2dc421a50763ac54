#include "capture/loader/kernel_btf.hpp"

#include "capture/loader/hook_plan.hpp"
#include "support.hpp"

#include <bpf/btf.h>

#include <set>

namespace ts {
namespace {

enum class AccountRuntime : std::uint8_t { inlined, returns_nothing, returns_value };

KernelTypes types_with(const std::map<std::string, std::vector<const char*>>& structs,
                       AccountRuntime account_runtime = AccountRuntime::inlined) {
    btf* types = btf__new_empty();
    const int integer = btf__add_int(types, "int", 4, 0);
    for (const auto& [name, fields] : structs) {
        btf__add_struct(types, name.c_str(), 64);
        for (const char* field : fields)
            btf__add_field(types, field, integer, 0, 0);
    }
    if (account_runtime != AccountRuntime::inlined)
        btf__add_func(types, "__account_cfs_rq_runtime", BTF_FUNC_STATIC,
                      btf__add_func_proto(
                          types, account_runtime == AccountRuntime::returns_value ? integer : 0));
    return KernelTypes(types);
}

TEST(AKernel, BuiltWithoutBandwidthControlCannotBeTraced) {
    // Such a kernel still has the struct, but with no fields.
    const auto check = [] { require_bandwidth_control(types_with({{"cfs_bandwidth", {}}})); };
    EXPECT_THAT(error_text(check, ExitStatus::untraceable), HasSubstr("CONFIG_CFS_BANDWIDTH"));
}

TEST(AKernel, ShowsItsModelInItsTypes) {
    const std::vector<const char*> limbo_list{"throttled_limbo_list"};
    EXPECT_EQ(detect_model(types_with({{"cfs_rq", {"curr"}}})), KernelModel::classic);
    EXPECT_EQ(detect_model(types_with({{"cfs_rq", limbo_list}})), KernelModel::task_based);
    EXPECT_EQ(detect_model(types_with({{"cfs_rq", limbo_list}, {"cfs_tg_state", {}}})),
              KernelModel::unified);
    // A backport can bring one change without the other.
    EXPECT_EQ(detect_model(types_with({{"cfs_rq", limbo_list}}, AccountRuntime::returns_value)),
              KernelModel::unified);
    EXPECT_EQ(detect_model(types_with({{"cfs_rq", limbo_list}, {"cfs_tg_state", {}}},
                                      AccountRuntime::returns_nothing)),
              KernelModel::task_based);
}

TEST(Symbols, MayHaveASuffixButNotBeAPieceOfTheFunction) {
    const Symbols symbols = find_symbols("ffff1 t one.isra.0\n"
                                         "ffff2 t two.part.0\n"
                                         "ffff3 t three.constprop.0\n"
                                         "ffff4 T three\n"
                                         "ffff5 t four.isra.0.cold\n"
                                         "ffff6 t __pfx_four\n"
                                         "ffff7 t four\t[module]\n",
                                         {"one", "two", "three", "four"});
    EXPECT_EQ(symbols, (Symbols{{"one", "one.isra.0"}, {"three", "three"}}));
}

std::set<std::string> hooked(KernelModel model, const std::set<std::string>& inlined) {
    const HookPlan plan = plan_hooks(model, [&](const std::string& name) {
        return inlined.contains(name) ? std::nullopt : std::optional(Hook{name, name});
    });
    // These two functions can replace each other, so only the lack of both has a caveat.
    const auto either =
        inlined.count("__account_cfs_rq_runtime") | inlined.count("assign_cfs_rq_runtime");
    EXPECT_EQ(plan.caveats.size(), inlined.size() - either);
    std::set<std::string> functions;
    for (const Hook& hook : plan.hooks)
        functions.insert(hook.function);
    return functions;
}

TEST(Hooks, UseTheCostlyFallbackOnlyIfSlicesWouldBeMissed) {
    EXPECT_FALSE(hooked(KernelModel::classic, {}).contains("update_curr"));
    const auto with_clang = hooked(KernelModel::classic, {"__account_cfs_rq_runtime"});
    EXPECT_TRUE(with_clang.contains("assign_cfs_rq_runtime"));
    EXPECT_FALSE(with_clang.contains("update_curr"));
    EXPECT_TRUE(hooked(KernelModel::classic, {"__account_cfs_rq_runtime", "assign_cfs_rq_runtime"})
                    .contains("update_curr"));
    EXPECT_FALSE(hooked(KernelModel::unified, {}).contains("__account_cfs_rq_runtime"));
    EXPECT_TRUE(hooked(KernelModel::unified, {"throttle_cfs_rq"}).contains("update_curr"));
}

TEST(Hooks, SayWhyAFunctionThatExistsCannotBeUsed) {
    const HookPlan plan = plan_hooks(KernelModel::classic, [](const std::string& name) {
        return Hook{name, name, Attach::kprobe, false, name == "rq_offline_fair" ? "a reason" : ""};
    });
    EXPECT_THAT(plan.caveats,
                ElementsAre(HasSubstr("rq_offline_fair cannot be hooked (a reason)")));
    EXPECT_EQ(std::ranges::count(plan.hooks, "rq_offline_fair", &Hook::function), 0);
}

TEST(Hooks, AreSplitOnlyIfCallersInTheSameFileMatter) {
    const HookPlan plan = plan_hooks(KernelModel::classic, [](const std::string& name) {
        return Hook{name, name};
    });
    EXPECT_THAT(split_functions(plan, "ffff1 t unthrottle_cfs_rq.part.0\n"
                                      "ffff2 t throttle_cfs_rq.cold\n"
                                      "ffff3 t __refill_cfs_bandwidth_runtime.part.0\n"),
                ElementsAre("unthrottle_cfs_rq"));
}

TEST(Hooks, RequireThePeriodTimer) {
    const auto plan = [] { hooked(KernelModel::classic, {"sched_cfs_period_timer"}); };
    EXPECT_THAT(error_text(plan, ExitStatus::untraceable), HasSubstr("sched_cfs_period_timer"));
}

} // namespace
} // namespace ts
