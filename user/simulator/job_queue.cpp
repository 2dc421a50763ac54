#include "simulator/job_queue.hpp"

#include "base/units.hpp"

#include <utility>

namespace ts::simulator {
namespace {

using namespace std::chrono_literals;

// This bounds the time that a simulation takes, even if requests need almost no CPU time.
constexpr std::size_t max_repeats = 50;

// A longer pause, such as for a database, divides the job's work in two. A shorter one is usually
// the network, and only delays the reply.
bool pauses_halfway(const Job& job) {
    return job.pause >= 1ms;
}

} // namespace

JobQueue::JobQueue(const GroupSetup& config) : config_(config), background_(config.background) {
    if (config.pacing == Pacing::steps || config.pacing == Pacing::repeated_steps) {
        if (!config.jobs.empty())
            start_step(config.jobs.front().arrival);
        return;
    }
    next_job_ = config.pacing == Pacing::closed_loop
                    ? std::min<std::size_t>(config.clients, config.jobs.size())
                    : config.jobs.size();
    timed_jobs_ = config.jobs.first(next_job_);
}

void JobQueue::add_tasks(std::uint32_t slot, Time time, Duration work) {
    OpenJob& open = open_[slot];
    const std::uint32_t pieces = open.job->divisible ? config_.pieces : 1;
    open.tasks_left = pieces;
    for (std::uint32_t piece = 0; piece < pieces; ++piece)
        ready_.push(
            {time,
             order_++,
             {slot, std::max<Duration>((work + Duration(piece)) / pieces, 1ns), open.job->cpu}});
}

void JobQueue::open(const Job& job, Time arrival, bool is_background) {
    if (free_slots_.empty()) {
        free_slots_.push_back(static_cast<std::uint32_t>(open_.size()));
        open_.emplace_back();
    }
    const std::uint32_t slot = free_slots_.back();
    free_slots_.pop_back();
    const Duration work = config_.work_scale == 1 ? job.work : scaled(job.work, config_.work_scale);
    open_[slot] = {&job, arrival, work, {}, {}, 0, is_background, false};
    add_tasks(slot, arrival, pauses_halfway(job) ? work / 2 : work);
}

void JobQueue::start_step(Time time) {
    const std::span<const Job> jobs = config_.jobs;
    const Job& first = jobs[next_job_];
    earliest_step_end_ = time + first.gap;
    for (; next_job_ < jobs.size() && jobs[next_job_].arrival == first.arrival; ++next_job_) {
        open(jobs[next_job_], time, false);
        ++left_in_step_;
    }
}

// Faster replies let the clients send more requests than were recorded, so the requests repeat.
void JobQueue::send_next_request(Time reply) {
    const std::span<const Job> jobs = config_.jobs;
    if (jobs.size() <= config_.clients || ++requests_sent_ > max_repeats * jobs.size())
        return;
    if (next_job_ == jobs.size())
        next_job_ = config_.clients;
    if (const Job& job = jobs[next_job_++]; reply + job.gap <= jobs.back().arrival)
        open(job, reply + job.gap, false);
}

std::optional<Task> JobQueue::take(Time now) {
    const Time next = next_arrival();
    if (next > now)
        return std::nullopt;
    if (ready_.empty() || ready_.top().time > next) {
        const bool is_background = next_in(timed_jobs_) != next;
        std::span<const Job>& jobs = is_background ? background_ : timed_jobs_;
        open(jobs.front(), next, is_background);
        jobs = jobs.subspan(1);
    }
    const Task task = ready_.top().task;
    ready_.pop();
    OpenJob& job = open_[task.slot];
    job.queued = job.queued.value_or(now - job.arrival);
    return task;
}

std::optional<JobResult> JobQueue::finish(Time now, const Task& task) {
    OpenJob& open = open_[task.slot];
    open.done += task.work;
    if (--open.tasks_left > 0)
        return std::nullopt;
    const Job& job = *open.job;
    if (pauses_halfway(job) && !std::exchange(open.has_paused, true)) {
        add_tasks(task.slot, now + job.pause, open.work - open.done);
        return std::nullopt;
    }
    open.job = nullptr;
    free_slots_.push_back(task.slot);
    if (open.is_background)
        return std::nullopt;

    const Time reply = open.has_paused ? now : now + job.pause;
    const JobResult result{config_.id, reply - open.arrival,
                           open.done,  {},
                           job.pause,  open.queued.value_or(Duration())};
    if (config_.pacing == Pacing::closed_loop) {
        send_next_request(reply);
    } else if (config_.pacing != Pacing::open_loop && --left_in_step_ == 0) {
        if (config_.pacing == Pacing::repeated_steps)
            next_job_ %= config_.jobs.size();
        has_finished_steps_ = next_job_ == config_.jobs.size();
        if (!has_finished_steps_)
            start_step(std::max(now, earliest_step_end_));
    }
    return result;
}

void JobQueue::report_unfinished(Time now, const std::function<void(const JobResult&)>& report) {
    for (const OpenJob& open : open_) {
        if (open.job == nullptr || open.is_background || open.arrival > now)
            continue;
        const Duration latency = now - open.arrival;
        const Duration paused = open.has_paused ? Duration(open.job->pause) : Duration();
        report({config_.id, latency, open.done, open.work - open.done,
                std::min(paused, std::max(latency - open.done, Duration()))});
    }
    for (; next_in(timed_jobs_) <= now; timed_jobs_ = timed_jobs_.subspan(1)) {
        const Job& job = timed_jobs_.front();
        report({config_.id, now - job.arrival, {}, scaled(job.work, config_.work_scale), {}});
    }
}

} // namespace ts::simulator
