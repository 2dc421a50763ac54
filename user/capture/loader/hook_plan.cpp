#include "capture/loader/hook_plan.hpp"

#include "base/error.hpp"
#include "base/format.hpp"

namespace ts {
namespace {

struct HookSpec {
    const char* function;
    bool with_exit;
    const char* fallback; // hooked on entry only
    const char* caveat;   // null if tracing cannot do without
};

constexpr const char* account_runtime = "__account_cfs_rq_runtime";
constexpr const char* throttle = "throttle_cfs_rq";

// The stand-ins, and the functions that have none, are called through pointers or from many
// places, so compilers keep them.
constexpr HookSpec hook_specs[] = {
    {throttle, true, "tg_throttle_down",
     "slices granted on the last try before a throttle are inferred, and dated late"},
    {"unthrottle_cfs_rq", true, "tg_unthrottle_up",
     "kernel_ns is right in total but may be put down to another CPU's throttle, and runnable "
     "counts lag when a stall ends"},
    {account_runtime, false, "update_curr",
     "slices granted on a wake-up are inferred, and dated late; every thread pays for the hook"},
    {"sched_cfs_period_timer", true, nullptr, nullptr},
    {"sched_cfs_slack_timer", true, nullptr, "a refill that releases no queue is dated late"},
    {"__refill_cfs_bandwidth_runtime", false, nullptr,
     "a new or changed limit is noticed up to a period late, and that period's grants are off"},
    {"task_change_group_fair", false, nullptr,
     "threads moved into a new cgroup under a limit are missed for up to 10 s"},
    {"rq_offline_fair", false, nullptr, "a CPU that goes offline shows grants that did not happen"},
};

} // namespace

HookPlan plan_hooks(KernelModel model, const HookFinder& find) {
    HookPlan plan;
    const auto add = [&](const char* function, bool with_exit) {
        auto hook = function != nullptr ? find(function) : std::nullopt;
        if (hook) {
            hook->with_exit = with_exit;
            plan.hooks.push_back(std::move(*hook));
        }
        return hook.has_value();
    };
    for (const HookSpec& spec : hook_specs) {
        // A unified kernel grants every slice in throttle_cfs_rq.
        if (spec.function == account_runtime && model == KernelModel::unified) {
            if (!plan.sees_every_slice)
                add(spec.fallback, false);
            continue;
        }
        if (add(spec.function, spec.with_exit))
            continue;
        if (spec.caveat == nullptr || (spec.fallback != nullptr && !add(spec.fallback, false)))
            throw Error(ExitStatus::untraceable,
                        format("this kernel has no {} to hook", spec.function),
                        "Its scheduler differs from every one that throttlescope knows.");
        plan.caveats.push_back(format(
            "{} cannot be hooked{}: {}", spec.function,
            spec.fallback != nullptr ? format(", so {} is", spec.fallback) : "", spec.caveat));
        if (spec.function == throttle || spec.function == account_runtime)
            plan.sees_every_slice = false;
    }
    return plan;
}

std::vector<std::string> hookable_functions() {
    std::vector<std::string> functions;
    for (const HookSpec& spec : hook_specs) {
        functions.emplace_back(spec.function);
        if (spec.fallback != nullptr)
            functions.emplace_back(spec.fallback);
    }
    return functions;
}

} // namespace ts
