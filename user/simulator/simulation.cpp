#include "simulator/simulation.hpp"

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
          scheduler_(setup, groups_, [this](Worker& worker) { return finish_job(worker); }) {
        for (const GroupSetup& config : setup.groups)
            create_workers(groups_.emplace_back(setup, config, sink));
    }

    void run() {
        Time begin = setup_.begin > now_ ? setup_.begin : Time::max();
        send_snapshot(begin != Time::max());
        for (Time snapshot = now_ + snapshot_interval;;) {
            now_ = std::max(now_, std::min({next_event(), begin, snapshot, setup_.end}));
            if (now_ == setup_.end)
                return finish();
            if (now_ == snapshot) {
                send_snapshot(false);
                snapshot += snapshot_interval;
            }
            for (Group& group : groups_)
                fire_timers(group);
            if (now_ == begin) {
                sink_.accept({now_, 0, event::Begin{}});
                begin = Time::max();
            }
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
            worker.thread = std::make_shared<Thread>(Thread{pid, pid + i, setup_.start, "worker"});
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
                             group.idle.empty() ? Time::max() : group.next_arrival()});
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

    bool take_job(Worker& worker) const {
        const std::optional<Job> job = worker.hierarchy[0]->take_job(now_);
        if (job) {
            worker.job = *job;
            worker.left = std::max<Duration>(job->work, 1ns);
        }
        return job.has_value();
    }

    void wake_workers(Group& group) {
        while (!group.idle.empty() && take_job(*group.idle.front())) {
            scheduler_.wake(now_, *group.idle.front());
            group.idle.pop_front();
        }
    }

    void report_job(const Group& group, const Job& job, Duration left) const {
        if (now_ > setup_.begin)
            on_job_result_({group.config.id, now_ - job.arrival, job.work - left, left});
    }

    bool finish_job(Worker& worker) {
        report_job(*worker.hierarchy[0], worker.job, {});
        if (take_job(worker))
            return true;
        worker.hierarchy[0]->idle.push_back(&worker);
        return false;
    }

    void send_snapshot(bool lead_in) {
        auto contents = std::make_shared<event::Snapshot::Contents>();
        *contents = {setup_.host, setup_.unix_offset, {}};
        for (const Group& group : groups_) {
            contents->groups.push_back(group.state());
            if (group.config.parent)
                contents->others.push_back({group.config.id, group.config.identity});
        }
        sink_.accept({now_, 0, event::Snapshot{std::move(contents), lead_in}});
    }

    void finish() {
        scheduler_.update_times(now_, false);
        for (const Worker* worker : scheduler_.busy_workers())
            report_job(*worker->hierarchy[0], worker->job, worker->left);
        for (Group& group : groups_) {
            while (const std::optional<Job> job = group.take_job(now_))
                report_job(group, *job, job->work);
            group.emit_usage(now_);
        }
        send_snapshot(false);
        sink_.accept({now_, 0, event::End{}});
    }

    const Setup& setup_;
    EventSink& sink_;
    const std::function<void(const JobResult&)>& on_job_result_;
    Time now_;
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
