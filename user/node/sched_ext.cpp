#include "node/sched_ext.hpp"

#include "base/text.hpp"

#include <utility>

namespace ts {
namespace {

// Every file in sysfs claims to have the size of a page.
constexpr std::size_t max_page_bytes = 64U << 10U;

std::optional<std::string> read_starts(const RootedFs& root) {
    return root.read("/sys/kernel/sched_ext/enable_seq", max_page_bytes);
}

} // namespace

std::optional<bool> is_sched_ext_in_use(const RootedFs& root) {
    // Some threads already belong to the scheduler in the states "enabling" and "disabling".
    const auto state = root.read("/sys/kernel/sched_ext/state", max_page_bytes);
    return state ? std::optional(trim(*state) != "disabled") : std::nullopt;
}

SchedExtWatch::SchedExtWatch(const std::string& root)
    : root_(root), starts_(read_starts(root_)), is_in_use_(is_sched_ext_in_use(root_)) {}

bool SchedExtWatch::was_in_use() {
    if (!is_in_use_)
        return false;
    // The state is read first, so a scheduler that stops between the two reads is still counted.
    const bool is_in_use = is_sched_ext_in_use(root_).value_or(*is_in_use_);
    const auto earlier_starts = std::exchange(starts_, read_starts(root_));
    return std::exchange(*is_in_use_, is_in_use) || is_in_use || starts_ != earlier_starts;
}

} // namespace ts
