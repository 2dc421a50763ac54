#include "capture/loader/probes.hpp"

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/signals.hpp"
#include "capture/loader/loader.hpp"
#include "capture/loader/rcu_wait.hpp"
#include "capture/loader/ring.hpp"
#include "capture/loader/stack_sampler.hpp"
#include "capture/loader/state_dump.hpp"
#include "node/host_info.hpp"
#include "probes.skel.h"

#include <bpf/bpf.h>
#include <sys/mman.h>

#include <atomic>
#include <future>
#include <thread>

namespace ts {
namespace {

// The probes may write this memory while it is being read.
template <typename Value> Value load_shared(Value& shared) {
    return std::atomic_ref<Value>(shared).load(std::memory_order_acquire);
}

std::uint64_t sum_over_programs(const probes_bpf& skeleton, __u64 bpf_prog_info::*field,
                                const std::vector<const bpf_program*>& left_out = {}) {
    std::uint64_t sum = 0;
    bpf_program* program = nullptr;
    bpf_object__for_each_program(program, skeleton.obj) {
        bpf_prog_info info{};
        __u32 size = sizeof(info);
        if (bpf_program__autoload(program) && std::ranges::count(left_out, program) == 0 &&
            bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size) == 0)
            sum += info.*field;
    }
    return sum;
}

} // namespace

struct Probes::State {
    explicit State(const ProbeOptions& options)
        : object(load_and_attach(options)),
          ring(bpf_map__fd(skeleton().maps.ring), bpf_map__max_entries(skeleton().maps.ring)) {
        if (options.logs_runs)
            start_run_logs();
        if (options.stack_rate != 0)
            stack_sampler = std::make_unique<StackSampler>(skeleton(), options.stack_rate);
    }

    LoadedObject object;
    Ring ring;
    std::unique_ptr<StackSampler> stack_sampler;
    std::span<ts_run_log> run_logs;
    std::shared_ptr<void> run_log_mapping;

    void start_run_logs() {
        const std::size_t cpus = bpf_map__max_entries(skeleton().maps.run_logs);
        const std::size_t bytes = cpus * sizeof(ts_run_log);
        void* memory =
            mmap(nullptr, bytes, PROT_READ, MAP_SHARED, bpf_map__fd(skeleton().maps.run_logs), 0);
        if (memory == MAP_FAILED)
            throw Error(ExitStatus::failed, with_reason("cannot map the run logs", errno));
        run_log_mapping.reset(memory, [bytes](void* start) { munmap(start, bytes); });
        run_logs = {static_cast<ts_run_log*>(memory), cpus};
        for (const Cpu cpu : list_cpus("online"))
            run_state_dump(skeleton(), TS_DUMP_RUNNING, {}, false, cpu);
    }

    [[nodiscard]] probes_bpf& skeleton() const { return *object.skeleton; }

    // Makes the probes find out again which cgroup serves each connection.
    void forget_socket_owners() const { ++std::atomic_ref(skeleton().bss->socket_generation); }
};

Probes::Probes(const ProbeOptions& options) : state_(std::make_unique<State>(options)) {}

// Another thread removes the hooks while the results are written. Only the exit of the process
// waits for it. The fentry hooks come last, because all other hooks would queue up behind them.
Probes::~Probes() {
    static std::future<void> detaching;
    const SignalBlocker block_signals;
    detaching = std::async([state = std::move(state_)]() mutable {
        state->stack_sampler.reset();
        {
            const WaitNotice notice("remove", state->object.longest_turn);
            state->object.other_links.clear();
        }
        detach_fentry_hooks(std::move(state->object.fentry_links));
        state.reset();
    });
}

KernelModel Probes::model() const {
    return state_->object.model;
}

const HookPlan& Probes::plan() const {
    return state_->object.plan;
}

std::uint64_t Probes::ring_bytes() const {
    return bpf_map__max_entries(state_->skeleton().maps.ring);
}

int Probes::wake_fd() const {
    return state_->ring.wake_fd();
}

std::span<ts_run_log> Probes::run_logs() const {
    return state_->run_logs;
}

StackSampler* Probes::stack_sampler() const {
    return state_->stack_sampler.get();
}

void Probes::clear_wake_up() {
    state_->ring.clear_wake_up();
}

void Probes::drain(const RecordHandler& handler) {
    state_->ring.drain(handler);
}

CgroupList Probes::list_cgroups() {
    auto& shared = *state_->skeleton().bss;
    shared.slice_ns = bandwidth_slice().count();
    const auto previous = static_cast<__u8>(shared.watch_generation);
    const auto current = static_cast<__u8>(previous % 255 + 1);
    std::atomic_ref(shared.watch_generation).store(current);
    CgroupList list = dump_cgroup_list(state_->skeleton());

    // A group that two lists in a row did not find under a limit has been removed or has lost its
    // limit.
    for (__u8& slot : shared.watched) {
        __u8 seen = slot;
        if (seen != 0 && seen != current && seen != previous && list.is_finished)
            std::atomic_ref(slot).compare_exchange_strong(seen, 0);
    }
    state_->forget_socket_owners();
    return list;
}

bool Probes::dump_state(ts_dump_command command, const ts_cgroup& cgroup) {
    const bool exists = dump_group(state_->skeleton(), command, cgroup);
    if (command == TS_DUMP_WATCH || command == TS_DUMP_GROUP_STATE)
        state_->forget_socket_owners();
    return exists;
}

ThreadDump Probes::dump_some_threads(bool resumes) {
    const ts_dump_result result = continue_dump(state_->skeleton(), TS_DUMP_THREADS, {}, resumes);
    return {result, state_->skeleton().bss->threads_found};
}

bool Probes::measures_waits() const {
    return state_->object.measures_waits;
}

bool Probes::reads_directly() const {
    return state_->object.reads_directly;
}

void Probes::mute(GroupId id) {
    std::atomic_ref(state_->skeleton().bss->cgroup_filters[id % TS_CGROUP_FILTER_SLOTS].muted)
        .store(static_cast<__u32>(id));
    state_->forget_socket_owners();
}

void Probes::reset_cgroup_filters() {
    for (ts_cgroup_filter& filter : state_->skeleton().bss->cgroup_filters) {
        std::atomic_ref(filter.path_sent).store(0, std::memory_order_relaxed);
        std::atomic_ref(filter.muted).store(0, std::memory_order_relaxed);
    }
    state_->forget_socket_owners();
}

std::uint32_t Probes::drops() {
    return load_shared(state_->skeleton().bss->drops);
}

std::uint64_t Probes::skipped_runs() {
    // The kernel counts these misses for every cgroup's connections. The reader finds the missed
    // arrivals that matter, does not need every close, and has spares for reads and writes. A
    // missed sample hides no stall.
    const auto& programs = state_->skeleton().progs;
    std::vector<const bpf_program*> left_out{
        programs.sample_stack,           programs.fentry_tcp_data_ready,
        programs.kprobe_tcp_data_ready,  programs.fentry_tcp_add_backlog,
        programs.kprobe_tcp_add_backlog, programs.socket_close};
    if (bpf_program__autoload(programs.spare_read))
        left_out.insert(left_out.end(), {programs.socket_read, programs.spare_read,
                                         programs.fentry_tcp_push, programs.spare_write});
    return sum_over_programs(state_->skeleton(), &bpf_prog_info::recursion_misses, left_out);
}

std::optional<Duration> Probes::run_time() const {
    const Duration time(sum_over_programs(state_->skeleton(), &bpf_prog_info::run_time_ns));
    return time > Duration() ? std::optional(time) : std::nullopt;
}

std::optional<Time> Probes::oldest_pending_slice() {
    auto& shared = *state_->skeleton().bss;
    std::optional<Time> oldest;
    for (ts_runqueue& runqueue :
         std::span(shared.runqueues).first(load_shared(shared.present_cpus))) {
        if (load_shared(runqueue.pending_slice.cfs_rq) == 0)
            continue;
        const Time time{Duration(load_shared(runqueue.pending_slice.time))};
        oldest = std::min(oldest.value_or(time), time);
    }
    return oldest;
}

Time Probes::now() {
    return ts::now();
}

Duration Probes::unix_offset() {
    return ts::unix_offset();
}

void Probes::sleep_for(Duration duration) {
    std::this_thread::sleep_for(duration);
}

} // namespace ts
