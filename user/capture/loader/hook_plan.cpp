#include "capture/loader/hook_plan.hpp"

#include "base/format.hpp"
#include "node/denial.hpp"

#include <algorithm>

namespace ts {
namespace {

struct HookSpec {
    const char* function;
    bool with_exit;
    const char* fallback; // The fallback is hooked on entry only.
    const char* caveat;   // This is null if tracing is impossible without the function.
};

constexpr const char* account_runtime = "__account_cfs_rq_runtime";
// If the function above is inlined, this one that it calls is the next best hook.
constexpr const char* assign_runtime = "assign_cfs_rq_runtime";
constexpr const char* throttle = "throttle_cfs_rq";
constexpr const char* unthrottle = "unthrottle_cfs_rq";

// The fallbacks, and the functions that have no fallback, are called through pointers or from many
// places, so compilers do not inline them.
constexpr HookSpec hook_specs[] = {
    {throttle, true, "tg_throttle_down",
     "slices granted just before a throttle are inferred, and their timestamps are late"},
    {unthrottle, true, "tg_unthrottle_up",
     "the total of kernel_ns is right, but a part may be assigned to the wrong CPU, and runnable "
     "counts are updated late when a stall ends"},
    {account_runtime, false, "update_curr",
     "slices granted on a wake-up are inferred, their timestamps are late, and the hook slows down "
     "every thread a little"},
    {"sched_cfs_period_timer", true, nullptr, nullptr},
    {"sched_cfs_slack_timer", true, nullptr,
     "a refill that unthrottles no run queue gets a late timestamp"},
    {"__refill_cfs_bandwidth_runtime", false, nullptr,
     "a new or changed limit is noticed up to one period late, and the grants of that period are "
     "wrong"},
    {"task_change_group_fair", false, nullptr,
     "threads that move into a new cgroup under a limit are missed for up to 10 s"},
    {"rq_offline_fair", false, nullptr,
     "when a CPU goes offline, grants are reported that did not happen"},
};

constexpr HookSpec request_hook_specs[] = {
    {"tcp_data_ready", false, nullptr, nullptr},
    {"tcp_push", false, nullptr, nullptr},
    {"tcp_add_backlog", false, nullptr,
     "a request that arrives while a throttled thread has its socket locked is timed from the end "
     "of that stall"},
};

// Adds a function's hook. If that is impossible, it returns the start of a caveat that says so.
std::optional<std::string> add_hook(HookPlan& plan, const HookFinder& find, const char* function,
                                    bool with_exit) {
    std::optional<Hook> hook = find(function);
    if (!hook)
        return format("{} cannot be hooked", function);
    if (!hook->obstacle.empty())
        return format("{} cannot be hooked ({})", function, hook->obstacle);
    hook->with_exit = with_exit;
    plan.hooks.push_back(std::move(*hook));
    return std::nullopt;
}

} // namespace

void add_request_hooks(HookPlan& plan, const HookFinder& find) {
    for (const HookSpec& spec : request_hook_specs) {
        const auto problem = add_hook(plan, find, spec.function, false);
        if (!problem)
            continue;
        if (spec.caveat != nullptr)
            plan.caveats.push_back(format("{}: {}", *problem, spec.caveat));
        else
            throw Denied(format("cannot time requests on this kernel, because its function {} "
                                "cannot be hooked",
                                spec.function),
                         "Record a trace without --requests, and read it with --request-log FILE.");
    }
}

HookPlan plan_hooks(KernelModel model, const HookFinder& find) {
    HookPlan plan;
    const auto add = [&](const char* function, bool with_exit) {
        return !add_hook(plan, find, function, with_exit);
    };
    for (const HookSpec& spec : hook_specs) {
        // A unified kernel grants every slice in throttle_cfs_rq.
        if (spec.function == account_runtime && model == KernelModel::unified) {
            if (!plan.sees_every_slice)
                add(spec.fallback, false);
            continue;
        }
        const auto problem = add_hook(plan, find, spec.function, spec.with_exit);
        if (!problem)
            continue;
        if (spec.function == account_runtime && add(assign_runtime, true)) {
            // A function that keeps its symbol may still be inlined in some of its callers.
            plan.sees_every_slice = false;
            continue;
        }
        if (spec.caveat == nullptr || (spec.fallback != nullptr && !add(spec.fallback, false)))
            throw Denied(
                format("cannot trace this kernel, because its function {} cannot be hooked",
                       spec.function),
                "Its scheduler differs from all that throttlescope supports. Please report "
                "this, with the output of throttlescope doctor.");
        plan.caveats.push_back(format(
            "{}{}: {}", *problem,
            spec.fallback != nullptr ? format(", so {} is hooked instead", spec.fallback) : "",
            spec.caveat));
        if (spec.function == throttle || spec.function == account_runtime)
            plan.sees_every_slice = false;
    }
    return plan;
}

std::vector<std::string> split_functions(const HookPlan& plan, std::string_view kallsyms) {
    // The other hooks of the scheduler need only the calls through a pointer or from another file.
    std::vector<std::string> split;
    for (const char* function : {throttle, unthrottle, account_runtime}) {
        if (std::ranges::count(plan.hooks, function, &Hook::function) > 0 &&
            kallsyms.find(format(" {}.part.", function)) != std::string_view::npos)
            split.emplace_back(function);
    }
    return split;
}

std::vector<std::string> hookable_functions() {
    std::vector<std::string> functions{assign_runtime};
    for (const HookSpec& spec : hook_specs) {
        functions.emplace_back(spec.function);
        if (spec.fallback != nullptr)
            functions.emplace_back(spec.fallback);
    }
    for (const HookSpec& spec : request_hook_specs)
        functions.emplace_back(spec.function);
    return functions;
}

} // namespace ts
