// A JobQueue holds the work of one group that waits for a thread. It decides when each job arrives,
// which can depend on when earlier jobs finish.
#pragma once

#include "simulator/setup.hpp"

#include <functional>
#include <queue>

namespace ts::simulator {

// A JobResult describes a job that has finished, or that is unfinished when the simulation ends.
struct JobResult {
    GroupId group = 0;
    Duration latency{}; // The latency counts from the job's arrival.
    Duration done{};
    Duration left{};
    Duration paused{};
    Duration queued{}; // It waited this long for its first thread.
};

// A Task is the part of a job that one thread does without a pause.
struct Task {
    std::uint32_t slot = 0;
    Duration work{};
    std::uint16_t cpu = Job::any_cpu;
};

class JobQueue {
public:
    explicit JobQueue(const GroupSetup& config);

    // Returns when the next task is ready, unless one that finishes before then changes that.
    [[nodiscard]] Time next_arrival() const {
        return std::min({next_in(timed_jobs_), next_in(background_),
                         ready_.empty() ? Time::max() : ready_.top().time});
    }
    // Returns the task that has waited longest, among those that are ready at `now`.
    std::optional<Task> take(Time now);
    // Returns the result of the task's job, if that has now finished and is not background work.
    std::optional<JobResult> finish(Time now, const Task& task);
    // Returns whether the jobs came in steps, and the last step has finished.
    [[nodiscard]] bool has_finished_steps() const { return has_finished_steps_; }

    // Call these at the end: the first for each task that a thread holds, and then the second.
    void abandon(const Task& task, Duration left) { open_[task.slot].done += task.work - left; }
    void report_unfinished(Time now, const std::function<void(const JobResult&)>& report);

private:
    struct OpenJob {
        const Job* job = nullptr; // This is null if the slot is free.
        Time arrival;
        Duration work{};
        Duration done{};
        std::optional<Duration> queued = {};
        std::uint32_t tasks_left = 0;
        bool is_background = false;
        bool has_paused = false;
    };
    struct Ready {
        Time time;
        std::uint64_t order = 0;
        Task task;
        bool operator>(const Ready& other) const {
            return time != other.time ? time > other.time : order > other.order;
        }
    };

    static Time next_in(std::span<const Job> jobs) {
        return jobs.empty() ? Time::max() : jobs.front().arrival;
    }
    void open(const Job& job, Time arrival, bool is_background);
    void add_tasks(std::uint32_t slot, Time time, Duration work);
    void start_step(Time time);
    void send_next_request(Time reply);

    const GroupSetup& config_;
    // These hold the jobs that arrive at their own times, and have not arrived yet.
    std::span<const Job> timed_jobs_;
    std::span<const Job> background_;
    std::size_t next_job_ = 0; // This is the next of the other jobs.
    std::size_t requests_sent_ = 0;

    std::vector<OpenJob> open_;
    std::vector<std::uint32_t> free_slots_;
    std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready_;
    std::uint64_t order_ = 0;

    std::size_t left_in_step_ = 0;
    Time earliest_step_end_;
    bool has_finished_steps_ = false;
};

} // namespace ts::simulator
