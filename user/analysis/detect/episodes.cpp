#include "analysis/detect/episodes.hpp"

#include "base/units.hpp"

#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

// A queue keeps this much runtime, and runs on it without a new slice.
constexpr Duration kept_runtime = 1ms;
// Logs round their times to a millisecond, and a request has two of them.
constexpr Duration log_rounding = 2ms;

} // namespace

// A running thread asks for its next slice only at a tick.
EpisodeFinder::EpisodeFinder(const GroupInfo& group, ListenerRef listener, const Host& host,
                             Time start)
    : group_(group), listener_(listener), max_slice_delay_(host.tick + kept_runtime),
      has_requests_(host.requests != RequestSource::none), start_(start) {}

// A group that has a backlog keeps at least one CPU busy, and takes quota at least as fast as its
// limit allows. When its slices fall behind that pace, the backlog has cleared.
bool EpisodeFinder::has_cleared_backlog(Time time) const {
    return !stalled_since_ && time - busy_until_ > max_slice_delay_;
}

void EpisodeFinder::grant(Time time, const event::Granted& granted) {
    if (!episode_ || stalled_since_ || !group_.limit.quota)
        return;
    if (has_cleared_backlog(time))
        return end_episode();
    if (granted.kind == GrantKind::slice) {
        const double cpus = std::max(1.0, ratio(*group_.limit.quota, group_.limit.period));
        busy_until_ =
            std::min(busy_until_ + scaled(granted.amount, 1 / cpus), time + granted.amount);
    }
    if (busy_until_ >= time)
        extend(time);
}

void EpisodeFinder::end_period(Time time) {
    if (episode_ && !stalled_since_ &&
        (has_cleared_backlog(time) || time - last_stall_end_ > scaled(group_.limit.period, 0.9)))
        end_episode();
}

void EpisodeFinder::begin_stall(Time time, bool began_earlier) {
    if (episode_ && has_cleared_backlog(time))
        end_episode();
    if (!episode_) {
        episode_ = {.start = time, .end = time, .truncated = began_earlier};
        if (has_requests_) {
            episode_->requests = 0;
            episodes_.open(time);
        }
    }
    stalled_since_ = time;
    if (has_requests_) {
        stalls_.open(time);
        episodes_.set_last_end(Time::max());
        report_undecided();
    }
}

void EpisodeFinder::end_stall(Time time) {
    const Duration length = time - *std::exchange(stalled_since_, std::nullopt);
    episode_->stalls += length > Duration() ? 1 : 0;
    episode_->stalled += length;
    last_stall_end_ = busy_until_ = time;
    if (has_requests_)
        stalls_.set_last_end(time);
    extend(time);
}

void EpisodeFinder::extend(Time end) {
    episode_->end = end;
    if (has_requests_)
        episodes_.set_last_end(end);
    report_undecided();
}

void EpisodeFinder::end_episode() {
    report_undecided();
    if (episode_->stalls > 0 && group_.merged_into == 0)
        listener_->on_episode(group_, *episode_);
    episode_.reset();
}

void EpisodeFinder::interrupt(Time time) {
    if (!episode_ || stalled_since_)
        return;
    episode_->truncated = episode_->truncated || !has_cleared_backlog(time);
    end_episode();
}

void EpisodeFinder::restart(Time time) {
    undecided_.clear();
    if (!episode_)
        return;
    if (has_cleared_backlog(time))
        return episode_.reset();
    episode_ = {time, time, 0, {}, episode_->requests ? std::optional(0U) : std::nullopt, true};
    if (stalled_since_)
        stalled_since_ = time;
}

void EpisodeFinder::add_request(Time time, const event::Request& timed) {
    constexpr std::size_t max_undecided = 1U << 16U;
    if (group_.merged_into != 0)
        return;
    if (episode_ && has_cleared_backlog(time))
        end_episode();
    const bool must_wait =
        stalled_since_ ? timed.timed_by_server : episode_ && time - timed.age > episode_->end;
    if (must_wait && undecided_.size() < max_undecided)
        undecided_.emplace_back(time, timed);
    else
        report_request(time, timed);
}

void EpisodeFinder::report_undecided() {
    for (const auto& [time, timed] : undecided_)
        report_request(time, timed);
    undecided_.clear();
}

void EpisodeFinder::report_request(Time time, const event::Request& timed) {
    const Time end = time - timed.age;
    const Time start = end - timed.latency;
    Request request;
    request.kind = timed.kind;
    request.start = start;
    request.end = end;
    request.unread = timed.unread;
    request.connection = timed.connection;
    request.traced = std::clamp(end - start_, Duration(), timed.latency);
    request.timed_by_server = timed.timed_by_server;

    if (episodes_.count(start, end) > 0) {
        request.stalls = stalls_.count(start, end);
        request.in_backlog = request.stalls == 0;
        request.stalled = stalls_.covered(start, end);
        request.in_episodes = episodes_.covered(start, end);
        request.unread_in_episodes = episodes_.covered(start, start + timed.unread.value_or(0ns));
        const IntervalHistory::Interval* episode = episodes_.last_before(start);
        const Time backlog_start = episode && episode->end > start ? episode->start : start;
        request.max_delay = std::min(timed.latency, stalls_.covered(backlog_start, end));
        if (episode_ && episode_->requests && end > episode_->start &&
            (stalled_since_ || start < episode_->end))
            ++*episode_->requests;
    }
    // A frozen server starts its clock for a request only after the stall, when it reads it.
    const IntervalHistory::Interval* stall =
        timed.timed_by_server ? stalls_.last_before(start) : nullptr;
    if (stall != nullptr) {
        request.began_inside_stall =
            start - stall->start > log_rounding && stall->end - start > log_rounding;
        if (!request.began_inside_stall && start - stall->start > log_rounding &&
            (start - stall->end <= log_rounding || episodes_.count(start, start) > 0)) {
            request.hidden_wait = start - stall->start;
            request.in_backlog = request.stalls == 0;
        }
    }
    listener_->on_request(group_, request);
}

} // namespace ts
