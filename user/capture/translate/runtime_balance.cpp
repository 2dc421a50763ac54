#include "capture/translate/runtime_balance.hpp"

#include "records.h"

#include <utility>

namespace ts {
namespace {

// While the scheduler looks for work to pull it drops the run queue's lock, and a remote wake-up
// can then charge a group's entity for a moment and not its queue, or the reverse. An entity whose
// dequeue is delayed is charged for the whole search.
constexpr Duration bookkeeping_slip = std::chrono::microseconds(50);

} // namespace

std::optional<Ledger::Movement> Ledger::observe(Duration balance, Duration charged, Since since) {
    const auto last = std::exchange(last_, Sighting{balance, charged});
    if (!last)
        return std::nullopt;
    const Duration charges = since == Since::dequeued ? Duration() : charged - last->charged;
    const Duration moved = balance - last->balance + charges;

    const bool held = since != Since::running && since != Since::running_unhooked;
    const bool just_returned = balance == Duration(TS_KEPT_NS) && last->balance > balance;
    if (!held && moved < (just_returned ? Duration() : -bookkeeping_slip))
        return Movement{GrantKind::returned, -moved};
    if (moved.count() <= 0)
        return std::nullopt;
    if (held && (balance > last->balance || (since == Since::offered && moved > bookkeeping_slip)))
        return Movement{GrantKind::refill, moved};
    if (since == Since::running_unhooked && moved > bookkeeping_slip)
        return Movement{GrantKind::slice, moved};
    return Movement{std::nullopt, moved};
}

} // namespace ts
