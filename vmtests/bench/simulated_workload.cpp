// Simulates one of many made-up workloads, for the comparison with other right-sizing tools. Its
// number decides its shape. Its time has two halves, with other random arrivals.
//   simulated_workload NUMBER scrapes         prints what `serve --sizing` exports in the first
//   half simulated_workload NUMBER judge LIMIT...  prints the share of the second half that is
//   stalled
//                                             under each limit, and then the smallest limit that
//                                             meets the default goal. Limits are in millicores.
#include "analysis/detect/listener_fan_out.hpp"
#include "base/format.hpp"
#include "base/units.hpp"
#include "domain/k8s_resources.hpp"
#include "domain/limit.hpp"
#include "predict/run_simulation.hpp"
#include "serve/metrics/exposition.hpp"

#include <iostream>
#include <numbers>
#include <random>

namespace {

using namespace std::chrono_literals;
using namespace ts;
using simulator::Job;

constexpr Duration half = 30min;
constexpr Duration scrape_interval = 15s;
constexpr Time start{1s};
constexpr Cpu node_cpus = 16;
constexpr GroupId group_id = 1;
constexpr double goal = 0.001;

constexpr std::array kinds{"steady",      "batches", "heavy tail", "waves",   "on and off",
                           "timed tasks", "pauses",  "clients",    "growing", "mostly idle"};

class Workload {
public:
    explicit Workload(unsigned number) : kind(kinds[number % kinds.size()]), random_(number) {
        usage_ = between(0.05, kind == "mostly idle" ? 0.06 : 2);
        threads_ = static_cast<std::uint32_t>(between(std::max(1.0, 2.5 * usage_), 17));
        mean_work_ = between(std::max(0.002, usage_ / 150), 0.04);
        spread_ = kind == "heavy tail" ? between(1, 1.6) : between(0.2, 0.7);
        batch_ = kind == "batches" ? static_cast<unsigned>(between(3, 20)) : 1;
        cycle_ = kind == "waves" ? between(300, 1500) : between(5, 120);
        task_work_ = kind == "pauses" ? between(0.05, 0.4) : between(0.3, 4);
        // The workloads take turns at having no limit, a tight one and a generous one.
        if (const std::size_t turn = number / kinds.size() % 3; turn > 0)
            todays_limit = std::llround(1000 * (turn == 1 ? 2 * usage_ + 0.05 : 8 * usage_ + 2));
        seed_ = random_();
    }

    simulator::Setup setup(int which_half, std::optional<std::int64_t> millicores) {
        if (jobs_.empty())
            make_jobs(which_half);
        simulator::Setup result;
        result.host = {"node", "model", KernelModel::classic, 2, node_cpus, 5ms, 4ms, {}, {}};
        result.start = start;
        result.end = start + half;
        Limit limit{{}, default_period};
        if (millicores)
            limit.quota = quota_for(*millicores, default_period);
        result.groups.push_back(
            {group_id, {"/app", "app"}, limit, {}, start + 37ms, {}, jobs_, threads_});
        result.groups[0].pieces = threads_;
        if (kind == "clients") {
            result.groups[0].pacing = simulator::Pacing::closed_loop;
            result.groups[0].clients = clients;
        }
        return result;
    }

    std::string_view kind;
    std::optional<std::int64_t> todays_limit;

private:
    static constexpr std::uint32_t clients = 20;

    // The result is spread evenly on a logarithmic scale.
    double between(double low, double high) {
        return low * std::pow(high / low, std::uniform_real_distribution()(random_));
    }
    double exponential(double mean) { return std::exponential_distribution(1 / mean)(random_); }

    double level_at(double seconds, int which_half) {
        const double all_seconds = seconds + which_half * ratio(half, 1s);
        if (kind == "waves")
            return 1 + 0.7 * std::sin(2 * std::numbers::pi * all_seconds / cycle_);
        if (kind == "growing")
            return 1 + 0.3 * all_seconds / ratio(2 * half, 1s);
        while (kind == "on and off" && seconds >= next_switch_) {
            is_on_ = !is_on_;
            next_switch_ += exponential(is_on_ ? cycle_ / 5 : cycle_);
        }
        return kind == "on and off" ? (is_on_ ? 2 : 0.3) : kind == "mostly idle" ? 0.2 : 1;
    }

    void make_jobs(int which_half) {
        random_.seed(seed_ + static_cast<unsigned>(which_half));
        const double length = ratio(half, 1s);
        const double gap = batch_ * mean_work_ / usage_;
        std::lognormal_distribution work(std::log(mean_work_) - spread_ * spread_ / 2, spread_);
        double time = 0;
        while ((time += exponential(gap / level_at(time, which_half))) < length) {
            for (unsigned job = 0; job < batch_; ++job)
                jobs_.push_back(
                    {.arrival = start + scaled(1s, time),
                     .work = scaled(1s, work(random_)),
                     .gap = simulator::to_short_duration(scaled(1s, exponential(clients * gap)))});
        }
        // A pause is like a parallel garbage collection, and a task is like a timed rebuild.
        time = 0;
        while ((kind == "timed tasks" || kind == "pauses") &&
               (time += cycle_ * between(0.9, 1.1)) < length)
            jobs_.push_back({.arrival = start + scaled(1s, time),
                             .work = scaled(1s, task_work_ * between(0.8, 1.25)),
                             .divisible = kind == "pauses" || seed_ % 2 == 0});
        std::ranges::stable_sort(jobs_, {}, &Job::arrival);
    }

    std::mt19937 random_;
    std::uint64_t seed_ = 0;
    double usage_ = 0;
    std::uint32_t threads_ = 0;
    double mean_work_ = 0;
    double spread_ = 0;
    unsigned batch_ = 1;
    double cycle_ = 0;
    double task_work_ = 0;
    bool is_on_ = true;
    double next_switch_ = 0;
    std::vector<Job> jobs_;
};

// A RunLogger does for the simulator what the probes' run log does for a kernel.
class RunLogger : public EventSink {
public:
    explicit RunLogger(sizing::Meters& meters) : meters_(meters) {
        meters.set_path(group_id, "/app");
    }

    void accept(const Event& event) override {
        if (event.time >= next_flush_) {
            next_flush_ = event.time + 100ms;
            for (Cpu cpu = 0; cpu < node_cpus; ++cpu)
                log_until(event.time, cpu);
        }
        const auto* switched = std::get_if<event::Switched>(&event.what);
        if (switched == nullptr || switched->kind == SwitchKind::woke)
            return;
        log_until(event.time, switched->cpu);
        std::set<std::uint32_t>& running = cpus_.at(switched->cpu).running;
        if (switched->kind == SwitchKind::ran)
            running.insert(switched->thread->tid);
        else
            running.erase(switched->thread->tid);
    }

private:
    struct State {
        Time since;
        std::set<std::uint32_t> running;
    };

    void log_until(Time time, Cpu cpu) {
        State& state = cpus_.at(cpu);
        if (!state.running.empty() && time > state.since)
            meters_.add_run({group_id, state.since, time, time - state.since});
        state.since = time;
    }

    sizing::Meters& meters_;
    std::array<State, node_cpus> cpus_;
    Time next_flush_;
};

void print_scrapes(Workload& workload) {
    std::cout << format("# {}, {}\n", workload.kind, workload.todays_limit.value_or(0));
    Time next_scrape = start;
    MetricsCollector collector({.sizing = true}, [&](MetricsSnapshot snapshot) {
        if (snapshot.time < next_scrape)
            return;
        next_scrape += scrape_interval;
        std::string text = format("@ {}\n", ratio(snapshot.time - start, 1s));
        MetricsText(std::make_shared<MetricsSnapshot>(std::move(snapshot)), {})
            .append(text, INT32_MAX);
        std::cout << text;
    });
    sizing::Meters meters(collector);
    ListenerFanOut listeners{&meters, &collector};
    RunLogger logger(meters);
    simulator::Setup setup = workload.setup(0, workload.todays_limit);
    setup.host.switches = true;
    run_simulation(setup, &logger, &listeners);
}

double stalled_share(Workload& workload, std::int64_t millicores) {
    const Summary summary = run_simulation(workload.setup(1, millicores));
    return ratio(summary.groups.front().stats.stalls.total, half);
}

void judge(Workload& workload, std::span<char*> limits) {
    std::int64_t misses = 10;
    std::int64_t meets = std::int64_t{1000} * (node_cpus + 1);
    const auto attempt = [&](std::int64_t millicores) {
        const double share = stalled_share(workload, millicores);
        if (share < goal)
            meets = std::min(meets, millicores);
        else if (millicores < meets)
            misses = std::max(misses, millicores);
        return share;
    };
    for (const char* limit : limits)
        std::cout << attempt(std::stoll(limit)) << "\n";
    while (meets - misses > 1 + meets / 50)
        attempt(std::llround(std::sqrt(misses * meets)));
    std::cout << meets << "\n";
}

} // namespace

int main(int count, char** words) try {
    const std::span arguments(words, static_cast<std::size_t>(count));
    if (arguments.size() < 3)
        throw std::invalid_argument("the top of simulated_workload.cpp describes the arguments");
    Workload workload(static_cast<unsigned>(std::stoul(arguments[1])));
    if (std::string_view(arguments[2]) == "scrapes")
        print_scrapes(workload);
    else
        judge(workload, arguments.subspan(3));
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
}
