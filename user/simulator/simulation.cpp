#include "simulator/simulation.hpp"

#include "base/error.hpp"
#include "simulator/scheduler.hpp"

#include <algorithm>

namespace ts::simulator {
namespace {

using namespace std::chrono_literals;

constexpr Duration snapshot_interval = 10s;

class Simulation {
public:
    Simulation(const Setup& setup, EventSink& sink,
               const std::function<void(const JobResult&)>& on_job_result)
        : setup_(setup), sink_(sink), on_job_result_(on_job_result), now_(setup.start),
          end_(setup.end),
          scheduler_(setup, groups_, [this](Worker& worker) { return finish_task(worker); }) {
        for (const GroupSetup& config : setup.groups)
            create_workers(groups_.emplace_back(setup, config, sink));
    }

    void run() {
        send_snapshot();
        std::uint64_t steps = 0;
        for (Time snapshot = now_ + snapshot_interval;;) {
            if (++steps > setup_.max_steps)
                throw Error(ExitStatus::usage, "the replay would take too long",
                            "Choose a shorter time with --from and --to.");
            now_ = std::max(now_, std::min({next_event(), snapshot, end_}));
            if (now_ == end_)
                return finish();
            if (now_ == snapshot) {
                send_snapshot();
                snapshot += snapshot_interval;
            }
            for (Group& group : groups_)
                fire_timers(group);
            scheduler_.run_to(now_);
            for (Group& group : groups_)
                wake_workers(group);
            scheduler_.finish_step(now_);
        }
    }

private:
    void create_workers(Group& group) {
        const auto pid = static_cast<std::uint32_t>(workers_.size() + 1);
        for (std::uint32_t i = 0; i < group.config.threads; ++i) {
            Worker& worker = workers_.emplace_back();
            worker.thread = std::make_shared<Thread>(Thread{pid, pid + i, Time(), "worker"});
            const std::uint32_t number = pid + i - 1;
            worker.cpu = setup_.cpus.empty() ? number % setup_.host.cpus
                                             : setup_.cpus[number % setup_.cpus.size()];
            for (Group* ancestor = &group; ancestor != nullptr;
                 ancestor = ancestor->config.parent ? &groups_[*ancestor->config.parent]
                                                    : nullptr) {
                ancestor->workers.emplace_back(&worker, worker.hierarchy.size());
                worker.hierarchy.push_back(ancestor);
            }
            worker.times.resize(worker.hierarchy.size());
            group.idle.push_back(&worker);
        }
    }

    [[nodiscard]] Time next_event() const {
        Time next = scheduler_.due();
        for (const Group& group : groups_)
            next = std::min({next, group.bandwidth.period_end(), group.bandwidth.slack_due(),
                             group.next_change(),
                             group.idle.empty() ? Time::max() : group.jobs.next_arrival()});
        return next;
    }

    void fire_timers(Group& group) {
        Bandwidth& bandwidth = group.bandwidth;
        const bool limit_changes = group.next_change() <= now_;
        if (std::min(bandwidth.period_end(), bandwidth.slack_due()) > now_ && !limit_changes)
            return;
        scheduler_.update_times(now_, limit_changes || setup_.slices_expire);
        if (limit_changes || bandwidth.period_end() <= now_)
            group.emit_usage(now_);
        if (limit_changes)
            bandwidth.set_limit(now_, group.config.changes[group.changes_made++].limit,
                                changed_cpus_);
        if (bandwidth.period_end() <= now_)
            bandwidth.end_period(now_, changed_cpus_);
        if (bandwidth.slack_due() <= now_)
            bandwidth.fire_slack_timer(now_, changed_cpus_);
        for (const Cpu cpu : changed_cpus_)
            scheduler_.reschedule(now_, cpu);
        changed_cpus_.clear();
    }

    bool take_task(Worker& worker) const {
        const std::optional<Task> task = worker.hierarchy[0]->jobs.take(now_);
        if (task) {
            worker.task = *task;
            worker.left = task->work;
        }
        return task.has_value();
    }

    void wake_workers(Group& group) {
        while (!group.idle.empty() && take_task(*group.idle.front())) {
            scheduler_.wake(now_, *group.idle.front());
            group.idle.pop_front();
        }
    }

    bool finish_task(Worker& worker) {
        Group& group = *worker.hierarchy[0];
        if (const std::optional<JobResult> result = group.jobs.finish(now_, worker.task))
            on_job_result_(*result);
        if (group.jobs.has_finished_steps())
            end_ = now_;
        if (take_task(worker))
            return true;
        group.idle.push_back(&worker);
        return false;
    }

    void send_snapshot() {
        auto contents = std::make_shared<event::Snapshot::Contents>();
        *contents = {setup_.host, setup_.unix_offset, {}};
        for (const Group& group : groups_) {
            contents->groups.push_back(group.state());
            if (group.config.parent)
                contents->others.push_back({group.config.id, group.config.identity});
        }
        sink_.accept({now_, 0, event::Snapshot{std::move(contents)}});
    }

    void finish() {
        scheduler_.update_times(now_, false);
        for (const Worker* worker : scheduler_.busy_workers())
            worker->hierarchy[0]->jobs.abandon(worker->task, worker->left);
        for (Group& group : groups_) {
            group.jobs.report_unfinished(now_, on_job_result_);
            group.emit_usage(now_);
        }
        send_snapshot();
        sink_.accept({now_, 0, event::End{}});
    }

    const Setup& setup_;
    EventSink& sink_;
    const std::function<void(const JobResult&)>& on_job_result_;
    Time now_;
    Time end_;
    std::deque<Group> groups_;
    std::deque<Worker> workers_;
    Scheduler scheduler_;
    std::vector<Cpu> changed_cpus_;
};

} // namespace

void simulate(const Setup& setup, EventSink& sink,
              const std::function<void(const JobResult&)>& on_job_result) {
    Simulation(setup, sink, on_job_result).run();
}

} // namespace ts::simulator
