#include "predict/demand/from_grants.hpp"

#include <algorithm>
#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

// When a queue becomes empty, it keeps this much runtime and returns the rest. The return shows
// that the queue has become empty.
constexpr Duration kept_runtime = 1ms;

} // namespace

void FromGrants::apply(Time time, const event::Granted& granted) {
    const bool returned = granted.kind == GrantKind::returned;
    const Duration before = granted.balance + (returned ? granted.amount : -granted.amount);
    // A refill pays for work that was done before the throttle.
    const std::optional<Time> throttled_at = std::exchange(throttled_at_, std::nullopt);
    const bool refill = granted.kind == GrantKind::refill;
    if (!refill || throttled_at)
        add_work(balance_.value_or(Duration()) - before, refill ? *throttled_at : time);
    balance_ = granted.balance;
    running_ = granted.kind == GrantKind::slice;
}

void FromGrants::add_work(Duration work, Time until) {
    work = std::max(work, Duration());
    Duration available = until - work_end_;
    if (last_wait_)
        available -= last_wait_->end - last_wait_->start;
    // Interrupts and other cgroups take a little of a CPU that is never idle.
    if (!running_ || work + 50us < available - available / 8) {
        if (running_) {
            const Duration tail =
                std::clamp(balance_.value_or(kept_runtime) - kept_runtime, Duration(), work);
            work_ += tail;
            work_end_ += tail;
            work -= tail;
        }
        begin_running(until - work);
    }
    last_wait_.reset();
    work_ += work;
    work_end_ = until;
}

void FromGrants::begin_running(Time start) {
    const bool waited = last_wait_ && start <= last_wait_->end + tick_ + kept_runtime;
    const bool continues = !arrivals_.empty() && (waited ? last_wait_->start : start) <=
                                                     work_end_ + (waited ? kept_runtime : 50us);
    if (!continues) {
        flush();
        arrivals_.push_back({waited ? last_wait_->start : start, {}});
    }
    if (waited) {
        for (const Time time : last_wait_->joined)
            arrivals_.push_back({time, work_});
    }
}

void FromGrants::set_waiting(Time time, GroupId limit, std::uint32_t threads) {
    std::erase_if(waiting_by_limit_, [&](const auto& entry) { return entry.first == limit; });
    if (threads > 0)
        waiting_by_limit_.emplace_back(limit, threads);
    std::uint32_t max_waiting = 0;
    for (const auto& [id, count] : waiting_by_limit_)
        max_waiting = std::max(max_waiting, count);
    const std::uint32_t before = std::exchange(waiting_, max_waiting);
    if (before == 0 && max_waiting > 0)
        open_wait_ = {time, time, {}};
    // Threads that were already runnable are throttled one after the other, and are not new
    // arrivals.
    else if (max_waiting > before && time - open_wait_.start > kept_runtime)
        open_wait_.joined.push_back(time);
    if (before > 0 && max_waiting == 0) {
        open_wait_.end = time;
        last_wait_ = std::move(open_wait_);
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
            cpu_bursts_.push_back({arrivals_[i].time, up_to - given, work_end_, cpu_});
        given = up_to;
    }
    arrivals_.clear();
    work_ = {};
}

void FromGrants::cut(Time time, Duration min_age) {
    if (arrivals_.empty() || time - arrivals_.front().time < min_age)
        return;
    flush();
    if (running_ || throttled_at_ || waiting_ > 0 || last_wait_)
        arrivals_.push_back({work_end_, {}});
}

void FromGrants::interrupt(Time time) {
    if (const auto throttled_at = std::exchange(throttled_at_, std::nullopt)) {
        add_work(balance_.value_or(Duration()), *throttled_at);
    } else if (running_) {
        const Duration tail =
            std::min(balance_.value_or(kept_runtime) - kept_runtime, time - work_end_);
        add_work(tail, work_end_ + std::max(tail, Duration()));
    }
    flush();
    balance_.reset();
    running_ = false;
    waiting_by_limit_.clear();
    waiting_ = 0;
}

} // namespace ts
