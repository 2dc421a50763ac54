#include "predict/demand/from_grants.hpp"

#include <algorithm>
#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

// When a queue becomes empty, it keeps this much runtime and returns the rest. The return shows
// that the queue has become empty.
constexpr Duration kept = 1ms;

} // namespace

void FromGrants::apply(Time time, const event::Granted& granted) {
    const bool returned = granted.kind == GrantKind::returned;
    const Duration before = granted.balance + (returned ? granted.amount : -granted.amount);
    // A refill pays for work that was done before the throttle.
    const std::optional<Time> throttled_at = std::exchange(throttled_at_, std::nullopt);
    const bool refill = granted.kind == GrantKind::refill;
    if (!refill || throttled_at)
        spend(balance_.value_or(Duration()) - before, refill ? *throttled_at : time);
    balance_ = granted.balance;
    running_ = granted.kind == GrantKind::slice;
}

void FromGrants::spend(Duration work, Time until) {
    work = std::max(work, Duration());
    Duration room = until - worked_to_;
    if (last_hold_)
        room -= last_hold_->end - last_hold_->start;
    // Interrupts and other cgroups take a little of a CPU that is never idle.
    if (!running_ || work + 50us < room - room / 8) {
        if (running_) {
            const Duration tail = std::clamp(balance_.value_or(kept) - kept, Duration(), work);
            work_ += tail;
            worked_to_ += tail;
            work -= tail;
        }
        begin_running(until - work);
    }
    last_hold_.reset();
    work_ += work;
    worked_to_ = until;
}

void FromGrants::begin_running(Time start) {
    const bool waited = last_hold_ && start <= last_hold_->end + tick_ + kept;
    const bool goes_on = !arrivals_.empty() && (waited ? last_hold_->start : start) <=
                                                   worked_to_ + (waited ? kept : 50us);
    if (!goes_on) {
        flush();
        arrivals_.push_back({waited ? last_hold_->start : start, {}});
    }
    if (waited) {
        for (const Time time : last_hold_->joined)
            arrivals_.push_back({time, work_});
    }
}

void FromGrants::hold(Time time, GroupId limit, std::uint32_t threads) {
    holders_[limit] = threads;
    std::erase_if(holders_, [](const auto& holder) { return holder.second == 0; });
    std::uint32_t most = 0;
    for (const auto& [id, held] : holders_)
        most = std::max(most, held);
    const std::uint32_t before = std::exchange(waiting_, most);
    if (before == 0 && most > 0)
        open_hold_ = {time, time, {}};
    // Threads that were already runnable are throttled one after the other, and are not new
    // arrivals.
    else if (most > before && time - open_hold_.start > kept)
        open_hold_.joined.push_back(time);
    if (before > 0 && most == 0) {
        open_hold_.end = time;
        last_hold_ = std::move(open_hold_);
    }
}

// It is unknown how the work was divided among the arrivals, so it is divided as equally as
// possible.
void FromGrants::flush() {
    const auto count = static_cast<Duration::rep>(arrivals_.size());
    Duration given{};
    for (std::size_t i = 0; i < arrivals_.size(); ++i) {
        const Duration up_to = i + 1 == arrivals_.size()
                                   ? work_
                                   : std::max(arrivals_[i + 1].work_before,
                                              work_ / count * static_cast<Duration::rep>(i + 1));
        if (up_to > given)
            cpu_bursts_.push_back({arrivals_[i].time, up_to - given, worked_to_, cpu_});
        given = up_to;
    }
    arrivals_.clear();
    work_ = {};
}

void FromGrants::interrupt(Time time) {
    if (const auto throttled_at = std::exchange(throttled_at_, std::nullopt)) {
        spend(balance_.value_or(Duration()), *throttled_at);
    } else if (running_) {
        const Duration tail = std::min(balance_.value_or(kept) - kept, time - worked_to_);
        spend(tail, worked_to_ + std::max(tail, Duration()));
    }
    flush();
    balance_.reset();
    running_ = false;
    holders_.clear();
    waiting_ = 0;
}

} // namespace ts
