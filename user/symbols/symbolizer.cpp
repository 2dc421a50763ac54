#include "symbols/symbolizer.hpp"

#include "base/signals.hpp"
#include "symbols/namer.hpp"
#include "symbols/process/locator.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <thread>
#include <utility>

namespace ts::symbols {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_stuck_threads = 4;
constexpr Clock::duration clean_up_interval = 2s;

// A Queue feeds one thread, and knows what that thread is busy with.
class Queue {
public:
    void push(std::shared_ptr<Job> job) {
        const std::lock_guard lock(mutex_);
        jobs_.push_back(std::move(job));
        changed_.notify_one();
    }

    // Returns the jobs that were waiting.
    std::deque<std::shared_ptr<Job>> close() {
        const std::lock_guard lock(mutex_);
        is_closed_ = true;
        changed_.notify_one();
        return std::exchange(jobs_, {});
    }

    // Runs the jobs until the queue is closed, and passes each one on.
    template <typename Worker> void serve(Worker& worker, Queue* next) {
        Clock::time_point clean_at = Clock::now() + clean_up_interval;
        for (std::shared_ptr<Job> job; take(job, clean_at); job.reset()) {
            if (!job) {
                worker.clean_up();
                clean_at = Clock::now() + clean_up_interval;
            } else if (!job->is_cancelled) {
                worker.run(*job);
                if (next != nullptr)
                    next->push(job);
            }
        }
    }

    // Returns the cgroup of a job that began before this time, or 0 for a clean-up that did.
    std::optional<GroupId> busy_since_before(Clock::time_point time) {
        const std::lock_guard lock(mutex_);
        return busy_since_ < time ? std::optional(cgroup_) : std::nullopt;
    }

private:
    // Returns false if the queue is closed. It leaves `job` empty once the deadline has passed.
    bool take(std::shared_ptr<Job>& job, Clock::time_point deadline) {
        std::unique_lock lock(mutex_);
        busy_since_ = Clock::time_point::max();
        changed_.wait_until(lock, deadline, [&] { return is_closed_ || !jobs_.empty(); });
        busy_since_ = Clock::now();
        if (!jobs_.empty() && busy_since_ < deadline) {
            job = std::move(jobs_.front());
            jobs_.pop_front();
        }
        cgroup_ = job ? job->raw.cgroup : 0;
        return !is_closed_;
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::shared_ptr<Job>> jobs_;
    bool is_closed_ = false;
    Clock::time_point busy_since_ = Clock::time_point::max();
    GroupId cgroup_ = 0;
};

} // namespace

// Each thread holds this object until it ends.
struct Symbolizer::Threads {
    Queue to_locate;
    Queue to_name;

    static std::shared_ptr<Threads> start(const std::string& proc) {
        auto threads = std::make_shared<Threads>();
        const SignalBlocker signals_blocked;
        std::thread([threads, proc] {
            Locator locator(proc);
            threads->to_locate.serve(locator, &threads->to_name);
        }).detach();
        std::thread([threads] {
            Namer namer;
            threads->to_name.serve(namer, nullptr);
        }).detach();
        return threads;
    }

    void close() {
        to_locate.close();
        to_name.close();
    }
};

// The kernel's threads are visible only in the node's own PID namespace.
bool shows_node_processes(const std::string& proc) {
    return read_file(proc + "/2/comm") == "kthreadd\n";
}

Symbolizer::Symbolizer(std::string proc)
    : proc_(std::move(proc)), threads_(Threads::start(proc_)) {}

Symbolizer::~Symbolizer() {
    if (threads_)
        threads_->close();
}

void Symbolizer::replace_stuck_threads() {
    std::erase_if(stuck_, [](const auto& one) { return one.first.expired(); });
    if (threads_) {
        const Clock::time_point long_ago = Clock::now() - patience;
        std::optional<GroupId> cgroup = threads_->to_locate.busy_since_before(long_ago);
        if (!cgroup)
            cgroup = threads_->to_name.busy_since_before(long_ago);
        if (!cgroup)
            return;
        stuck_.emplace_back(threads_, *cgroup);
    }
    const std::shared_ptr<Threads> old = std::exchange(
        threads_, stuck_.size() < max_stuck_threads ? Threads::start(proc_) : nullptr);
    if (!old)
        return;
    for (const auto queue : {&Threads::to_name, &Threads::to_locate}) {
        for (std::shared_ptr<Job>& job : (*old.*queue).close()) {
            if (threads_ && job->raw.cgroup != stuck_.back().second)
                (*threads_.*queue).push(std::move(job));
        }
    }
}

std::shared_ptr<Job> Symbolizer::submit(RawStack raw) {
    replace_stuck_threads();
    if (!threads_ ||
        std::ranges::any_of(stuck_, [&](const auto& one) { return one.second == raw.cgroup; }))
        return unnamed_job(FrameKind::too_slow);
    auto job = std::make_shared<Job>();
    job->raw = std::move(raw);
    threads_->to_locate.push(job);
    return job;
}

} // namespace ts::symbols
