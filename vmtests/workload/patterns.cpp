#include "patterns.hpp"

#include "require.hpp"
#include "tcp.hpp"

#include "base/clock.hpp"
#include "base/file.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <latch>
#include <random>
#include <thread>

namespace ts::workload {
namespace {

Duration thread_cpu_time() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

// Reading this clock makes the kernel charge the thread at once, so a throttle can come earlier.
std::optional<Duration> cpu_clock_if_wanted(const Settings& settings) {
    return settings.cpu_clock ? std::optional(thread_cpu_time()) : std::nullopt;
}

using LoopCounter = std::atomic<std::uint64_t>;

LoopCounter* open_loop_counter(const std::string& path) {
    if (path.empty())
        return nullptr;
    const Fd file(open(path.c_str(), O_RDWR | O_CREAT, 0600));
    require(file && ftruncate(file.get(), sizeof(LoopCounter)) == 0, "--tally");
    void* shared =
        mmap(nullptr, sizeof(LoopCounter), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    require(shared != MAP_FAILED, "--tally");
    return static_cast<LoopCounter*>(shared);
}

LoopCounter* loop_counter_for(const Settings& settings) {
    static LoopCounter* const tally = open_loop_counter(settings.tally);
    return tally;
}

// Computes until `amount` of time on the CPU is spent or the deadline passes. It makes no system
// call, because reading its CPU time would make the kernel charge the thread between ticks.
void compute(Duration amount, Time deadline, const Settings& settings, ThreadLog& log) {
    LoopCounter* const tally = loop_counter_for(settings);
    for (Time last = now(); amount.count() > 0 && last < deadline;) {
        // Reading the clock is slow in QEMU. These instructions take guest time but no host time.
        asm volatile(".rept 1500\n nop\n .endr");
        if (tally != nullptr)
            ++*tally;
        const Time time = now();
        if (time - last >= settings.shortest_gap)
            log.gaps.push_back({last, time, cpu_clock_if_wanted(settings)});
        else
            amount -= time - last;
        last = time;
    }
}

void serve(Time due, const Settings& settings, ThreadLog& log) {
    std::this_thread::sleep_until(due);
    compute(settings.work, Time::max(), settings, log);
    log.requests.push_back({due, now(), cpu_clock_if_wanted(settings)});
    if (!settings.rewrite.empty())
        require(write_existing_file(settings.rewrite,
                                    std::to_string(1000 + log.requests.size() % 9 * 1000)) == 0,
                "--rewrite");
}

std::vector<Duration> arrivals(const Settings& settings) {
    std::vector<Duration> times;
    if (settings.pattern != Pattern::even && settings.pattern != Pattern::poisson)
        return times;
    std::mt19937 random(settings.seed);
    std::exponential_distribution<double> exponential;
    for (Duration time{}; time < settings.duration;) {
        times.insert(times.end(), settings.batch_size, time);
        const double scale = settings.pattern == Pattern::even ? 1 : exponential(random);
        time += std::chrono::duration_cast<Duration>(settings.every * scale);
    }
    return times;
}

// With no preemption on wake-up, every round takes the same path through the scheduler.
void stop_preempting() {
    const sched_param none{};
    require(sched_setscheduler(0, SCHED_BATCH, &none) == 0, "sched_setscheduler");
}

void ping_pong(int from, int to, bool goes_first, unsigned rounds) {
    stop_preempting();
    char byte = 0;
    for (unsigned round = 0; round < rounds; ++round) {
        require(goes_first || read(from, &byte, 1) == 1, "read");
        require(write(to, &byte, 1) == 1, "write");
        require(!goes_first || read(from, &byte, 1) == 1, "read");
    }
}

void set_up_thread(const Settings& settings, unsigned index, ThreadLog& log) {
    log.tid = gettid();
    log.name = settings.names.empty() ? "worker" : settings.names[index % settings.names.size()];
    prctl(PR_SET_NAME, log.name.c_str());
    prctl(PR_SET_TIMERSLACK, 1);
    log.gaps.reserve(1024);
    if (!settings.cpus.empty()) {
        cpu_set_t set{};
        CPU_SET(settings.cpus[index % settings.cpus.size()], &set);
        require(sched_setaffinity(0, sizeof(set), &set) == 0, "--cpus");
    }
}

} // namespace

std::vector<ThreadLog> run_threads(const Settings& settings, const std::function<Time()>& prepare) {
    const std::vector<Duration> due = arrivals(settings);
    Time start;
    std::atomic<std::size_t> next_request = 0;
    std::array<std::array<int, 2>, 2> pipes{};
    require(pipe(pipes[0].data()) == 0 && pipe(pipes[1].data()) == 0, "pipe");

    std::vector<ThreadLog> logs(settings.pattern == Pattern::pingpong ? 2 : settings.threads);
    std::latch ready(static_cast<std::ptrdiff_t>(logs.size()));
    std::latch go(1);
    const auto run_thread = [&](unsigned index) {
        ThreadLog& log = logs[index];
        set_up_thread(settings, index, log);
        ready.count_down();
        if (index == 0) {
            ready.wait();
            // This makes the kernel account the time so far, so the new cgroup's usage starts at 0.
            thread_cpu_time();
            start = prepare();
            go.count_down();
        }
        go.wait();
        const Time end = start + settings.duration;
        const Duration cpu_time_before = thread_cpu_time();
        std::this_thread::sleep_until(start);
        log.lifetime.start = now();
        if (settings.pattern == Pattern::spin) {
            compute(Duration::max(), end, settings, log);
        } else if (settings.pattern == Pattern::pingpong) {
            ping_pong(pipes[index][0], pipes[1 - index][1], index == 0, settings.rounds);
        } else if (settings.pattern == Pattern::client) {
            stop_preempting();
            run_tcp_client(settings);
        } else if (settings.pattern == Pattern::server) {
            stop_preempting();
            run_tcp_server(settings);
        } else if (settings.pattern == Pattern::sleepy) {
            for (Time time = start; time < end; time = now() + settings.every)
                serve(time, settings, log);
        } else {
            // Each idle thread takes a request and sleeps until it is due. A dispatcher thread
            // could be throttled, and would then delay the arrivals.
            for (std::size_t request = 0; (request = next_request++) < due.size();)
                serve(start + due[request], settings, log);
        }
        log.lifetime.end = now();
        if (const LoopCounter* tally = loop_counter_for(settings))
            log.tally = *tally;
        log.cpu_time = thread_cpu_time() - cpu_time_before;
    };

    // The main thread is one of the workers, so that the process has exactly --threads.
    std::vector<std::thread> others;
    for (unsigned index = 1; index < logs.size(); ++index)
        others.emplace_back(run_thread, index);
    run_thread(0);
    for (std::thread& thread : others)
        thread.join();
    return logs;
}

} // namespace ts::workload
