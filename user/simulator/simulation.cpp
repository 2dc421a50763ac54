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
               const std::function<void(const JobResult&)>& served)
        : setup_(setup), sink_(sink), served_(served), now_(setup.start),
          scheduler_(setup, groups_, [this](Worker& worker) { return finish_job(worker); }) {
        for (const GroupSetup& tenant : setup.tenants)
            hire(groups_.emplace_back(setup, tenant, sink));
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
            scheduler_.end_moment(now_);
        }
    }

private:
    void hire(Group& group) {
        const auto pid = static_cast<std::uint32_t>(workers_.size() + 1);
        for (std::uint32_t i = 0; i < group.tenant.threads; ++i) {
            Worker& worker = workers_.emplace_back();
            worker.thread = std::make_shared<Thread>(Thread{pid, pid + i, setup_.start, "worker"});
            const std::uint32_t number = pid + i - 1;
            worker.cpu = setup_.cpus.empty() ? number % setup_.host.cpus
                                             : setup_.cpus[number % setup_.cpus.size()];
            for (Group* above = &group; above != nullptr;
                 above = above->tenant.parent ? &groups_[*above->tenant.parent] : nullptr) {
                above->spenders.emplace_back(&worker, worker.chain.size());
                worker.chain.push_back(above);
            }
            worker.times.resize(worker.chain.size());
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
        const bool writing = group.next_change() <= now_;
        if (std::min(bandwidth.period_end(), bandwidth.slack_due()) > now_ && !writing)
            return;
        scheduler_.catch_up(now_, writing || setup_.slices_expire);
        if (writing || bandwidth.period_end() <= now_)
            group.tell_usage(now_);
        if (writing)
            bandwidth.write(now_, group.tenant.changes[group.changes_made++].limit, touched_);
        if (bandwidth.period_end() <= now_)
            bandwidth.end_period(now_, touched_);
        if (bandwidth.slack_due() <= now_)
            bandwidth.fire_slack_timer(now_, touched_);
        for (const Cpu cpu : touched_)
            scheduler_.reconsider(now_, cpu);
        touched_.clear();
    }

    bool take_job(Worker& worker) const {
        const std::optional<Job> job = worker.chain[0]->take_job(now_);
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

    void tell(const Group& group, const Job& job, Duration left) const {
        if (now_ > setup_.begin)
            served_({group.tenant.id, now_ - job.arrival, job.work - left, left});
    }

    bool finish_job(Worker& worker) {
        tell(*worker.chain[0], worker.job, {});
        if (take_job(worker))
            return true;
        worker.chain[0]->idle.push_back(&worker);
        return false;
    }

    void send_snapshot(bool lead_in) {
        auto contents = std::make_shared<event::Snapshot::Contents>();
        *contents = {setup_.host, setup_.unix_offset, {}};
        for (const Group& group : groups_) {
            contents->groups.push_back(group.state());
            if (group.tenant.parent)
                contents->others.push_back({group.tenant.id, group.tenant.identity});
        }
        sink_.accept({now_, 0, event::Snapshot{std::move(contents), lead_in}});
    }

    void finish() {
        scheduler_.catch_up(now_, false);
        for (const Worker* worker : scheduler_.at_work())
            tell(*worker->chain[0], worker->job, worker->left);
        for (Group& group : groups_) {
            while (const std::optional<Job> job = group.take_job(now_))
                tell(group, *job, job->work);
            group.tell_usage(now_);
        }
        send_snapshot(false);
        sink_.accept({now_, 0, event::End{}});
    }

    const Setup& setup_;
    EventSink& sink_;
    const std::function<void(const JobResult&)>& served_;
    Time now_;
    std::deque<Group> groups_;
    std::deque<Worker> workers_;
    Scheduler scheduler_;
    std::vector<Cpu> touched_;
};

} // namespace

void simulate(const Setup& setup, EventSink& sink,
              const std::function<void(const JobResult&)>& served) {
    Simulation(setup, sink, served).run();
}

} // namespace ts::simulator
