#include "capture/loader/loader.hpp"

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "capture/loader/kernel_btf.hpp"
#include "capture/loader/load_failure.hpp"
#include "capture/loader/rcu_wait.hpp"
#include "capture/loader/state_dump.hpp"
#include "direct_probes.skel.h"
#include "domain/caveats.hpp"
#include "node/host_info.hpp"
#include "probes.skel.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>

namespace ts {
namespace {

// libbpf only tries to remove the limit altogether, which needs CAP_SYS_RESOURCE.
void raise_locked_memory_limit() {
    if (rlimit limit{}; getrlimit(RLIMIT_MEMLOCK, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_MEMLOCK, &limit);
    }
}

std::uint32_t choose_ring_bytes(std::uint64_t requested_bytes) {
    constexpr std::uint64_t per_cpu = 128U << 10U;
    constexpr std::uint64_t min_bytes = 1U << 20U;
    const std::uint64_t bytes = requested_bytes != 0
                                    ? requested_bytes
                                    : std::max(min_bytes, per_cpu * list_cpus("online").size());
    return static_cast<std::uint32_t>(
        std::bit_ceil(std::max(bytes, static_cast<std::uint64_t>(getpagesize()))));
}

// By default, it holds the deepest stacks that all CPUs can send in a fifth of a second.
std::uint32_t choose_sample_ring_bytes(const ProbeOptions& options) {
    constexpr std::uint64_t max_bytes = 64U << 20U;
    const std::uint64_t samples = list_cpus("online").size() * options.stack_rate / 5;
    return choose_ring_bytes(
        options.ring_bytes != 0
            ? std::min(options.ring_bytes, max_bytes)
            : std::clamp<std::uint64_t>(samples * sizeof(ts_sample_record), 1U << 20U, max_bytes));
}

void set_up_samples(probes_bpf& skeleton, const ProbeOptions& options) {
    const bool samples = options.stack_rate != 0;
    bpf_program__set_autoload(skeleton.progs.sample_stack, samples);
    for (bpf_map* each :
         {skeleton.maps.sample_ring, skeleton.maps.sample_buffers, skeleton.maps.sampled_processes})
        bpf_map__set_autocreate(each, samples);
    if (!samples)
        return;
    const std::uint32_t bytes = choose_sample_ring_bytes(options);
    bpf_map__set_max_entries(skeleton.maps.sample_ring, bytes);
    skeleton.rodata->sample_threshold_bytes = bytes / 4;
}

bpf_program* program_for(const probes_bpf& skeleton, const Hook& hook, bool exit) {
    const char* kind = hook.attach == Attach::fentry ? (exit ? "fexit" : "fentry")
                                                     : (exit ? "kretprobe" : "kprobe");
    return bpf_object__find_program_by_name(skeleton.obj,
                                            format("{}_{}", kind, hook.function).c_str());
}

bool is_tracepoint(const bpf_program* program) {
    return bpf_program__expected_attach_type(program) == BPF_TRACE_RAW_TP;
}

// libbpf would fill the probes' memory with zeros through a map update. During that update the
// kernel skips every kprobe program on the CPU, including those of another tracer.
void use_zeroed_bss(const KernelTypes& types, probes_bpf& skeleton) {
    bpf_map_create_opts options{};
    options.sz = sizeof(options);
    options.map_flags = BPF_F_MMAPABLE;
    const std::uint32_t bytes = bpf_map__value_size(skeleton.maps.bss);
    const Fd map(
        bpf_map_create(BPF_MAP_TYPE_ARRAY, "throttlescope", sizeof(int), bytes, 1, &options));
    if (map.get() < 0 || bpf_map__reuse_fd(skeleton.maps.bss, map.get()) != 0 ||
        mmap(skeleton.bss, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, map.get(), 0) ==
            MAP_FAILED)
        fail(types, "load the probes", errno);
}

std::vector<std::string> structs_in(const btf* types) {
    std::vector<std::string> names;
    for (std::uint32_t id = 1; id < btf__type_cnt(types); ++id) {
        const btf_type* type = btf__type_by_id(types, id);
        const std::string_view name = btf__name_by_offset(types, type->name_off);
        if (btf_is_struct(type) && !name.empty())
            names.emplace_back(name.substr(0, name.find("___")));
    }
    return names;
}

// libbpf would scan all of the kernel's types for the target of each program. While an object of
// this class exists, the targets are looked up in the index instead.
class TargetLookup {
public:
    explicit TargetLookup(const KernelTypes& types) {
        // libbpf 1.1 corrupts the heap if a handler is added after the last one was removed.
        static std::once_flag registered;
        std::call_once(registered, register_handlers);
        current() = &types;
    }
    TargetLookup(const TargetLookup&) = delete;
    TargetLookup& operator=(const TargetLookup&) = delete;
    ~TargetLookup() { current() = nullptr; }

private:
    static const KernelTypes*& current() {
        static const KernelTypes* types = nullptr;
        return types;
    }

    static void register_handlers() {
        libbpf_prog_handler_opts options{};
        options.sz = sizeof(options);
        options.prog_prepare_load_fn = set_target;
        for (const auto& [section, kind] :
             {std::pair("fentry+", BPF_TRACE_FENTRY), std::pair("fexit+", BPF_TRACE_FEXIT),
              std::pair("tp_btf+", BPF_TRACE_RAW_TP)})
            libbpf_register_prog_handler(section, BPF_PROG_TYPE_TRACING, kind, &options);
    }

    static int set_target(bpf_program* program, bpf_prog_load_opts* options, long /*cookie*/) {
        const KernelTypes& types = *current();
        const std::string section = bpf_program__section_name(program);
        const std::string name = section.substr(section.find('/') + 1);
        options->attach_btf_id =
            is_tracepoint(program) ? types.tracepoint_id(name) : types.function_id(name);
        return options->attach_btf_id != 0 ? 0 : -ESRCH;
    }
};

// By default, libbpf scans all of the kernel's types for each type of the probes. If one is
// missing, it also asks for the types of modules, which needs CAP_SYS_ADMIN. So it gets an excerpt
// of the kernel's BTF in the file `relocations`.
std::shared_ptr<probes_bpf> open_probes(const KernelTypes& types, const Fd& relocations,
                                        bool reads_directly) {
    const std::string path = format("/proc/self/fd/{}", relocations.get());
    bpf_object_open_opts options{};
    options.sz = sizeof(options);
    options.btf_custom_path = path.c_str();
    std::shared_ptr<probes_bpf> skeleton(static_cast<probes_bpf*>(calloc(1, sizeof(probes_bpf))),
                                         probes_bpf__destroy);
    if (!skeleton || probes_bpf__create_skeleton(skeleton.get()) != 0)
        throw std::bad_alloc();
    if (bpf_object_skeleton& parts = *skeleton->skeleton; reads_directly)
        parts.data = direct_probes_bpf__elf_bytes(&parts.data_sz);
    if (!relocations || bpf_object__open_skeleton(skeleton->skeleton, &options) != 0)
        throw Error(ExitStatus::failed, with_reason("cannot open the built-in probes", errno));
    const std::string excerpt = types.excerpt(structs_in(bpf_object__btf(skeleton->obj)));
    if (const int reason = write_all(relocations.get(), excerpt); reason != 0)
        throw Error(ExitStatus::failed, with_reason("cannot open the built-in probes", reason));
    return skeleton;
}

// The mode of a PREEMPT_DYNAMIC kernel is shown only in debugfs. Distributions chose a mode without
// preemption until the kernel got lazy preemption. If this guess is wrong, the misses are counted.
bool may_preempt_programs(const KernelTypes& types) {
    const std::string version = read_file("/proc/sys/kernel/version").value_or("");
    const std::string arguments = read_file("/proc/cmdline").value_or("");
    const auto has = [](const std::string& text, const char* word) {
        return text.find(word) != std::string::npos;
    };
    if (!has(version, "PREEMPT_DYNAMIC"))
        return has(version, "PREEMPT");
    return has(arguments, "preempt=full") || types.has_function("resched_curr_lazy");
}

std::shared_ptr<probes_bpf> load(const KernelTypes& types, KernelModel model, const HookPlan& plan,
                                 const ProbeOptions& options, bool reads_directly) {
    const Cpu possible = std::min<Cpu>(list_cpus("possible").back() + 1, TS_MAX_CPUS);
    const Cpu present = list_cpus("present").back() + 1;
    if (present > TS_MAX_CPUS)
        throw Denied(format(
            "cannot trace this node, because it has {} CPUs and the probes support at most {}",
            present, TS_MAX_CPUS));

    const Fd relocations(memfd_create("btf", MFD_CLOEXEC));
    std::shared_ptr<probes_bpf> skeleton = open_probes(types, relocations, reads_directly);
    bpf_program* program = nullptr;
    bpf_object__for_each_program(program, skeleton->obj) {
        bpf_program__set_autoload(program,
                                  is_tracepoint(program) || program == skeleton->progs.state_dump);
    }
    const bool classic = model == KernelModel::classic;
    bpf_program__set_autoload(skeleton->progs.sched_switch, !classic);
    bpf_program__set_autoload(skeleton->progs.classic_switch, classic);
    bpf_program__set_autoload(skeleton->progs.classic_wakeup, classic);
    for (bpf_program* each : {skeleton->progs.each_switch, skeleton->progs.each_wakeup,
                              skeleton->progs.each_wakeup_new})
        bpf_program__set_autoload(each, options.switches);
    for (bpf_program* each : {skeleton->progs.socket_read, skeleton->progs.socket_close})
        bpf_program__set_autoload(each, options.requests);
    for (bpf_map* each : {skeleton->maps.socket_owners, skeleton->maps.arrivals})
        bpf_map__set_autocreate(each, options.requests);
    bpf_program__set_autoload(skeleton->progs.log_switch, options.logs_runs);
    bpf_map__set_max_entries(skeleton->maps.run_logs, options.logs_runs ? possible : 1);
    skeleton->rodata->logs_runs = options.logs_runs;
    set_up_samples(*skeleton, options);
    for (const Hook& hook : plan.hooks) {
        bpf_program__set_autoload(program_for(*skeleton, hook, false), true);
        if (hook.with_exit)
            bpf_program__set_autoload(program_for(*skeleton, hook, true), true);
    }

    const bool needs_spares = options.requests && may_preempt_programs(types);
    bpf_program__set_autoload(skeleton->progs.spare_read, needs_spares);
    bpf_program__set_autoload(skeleton->progs.spare_write,
                              needs_spares &&
                                  bpf_program__autoload(skeleton->progs.fentry_tcp_push));

    const std::uint32_t ring_bytes = choose_ring_bytes(options.ring_bytes);
    bpf_map__set_max_entries(skeleton->maps.ring, ring_bytes);
    skeleton->rodata->wakeup_threshold_bytes = ring_bytes / 4;
    skeleton->rodata->possible_cpus = possible;
    skeleton->rodata->mark_bytes_per_group = (possible + 7) / 8 * 8;
    skeleton->rodata->reports_threads = !options.metrics_only;
    // Slices that no hook sees can be inferred only from the records of the others.
    skeleton->rodata->reports_grants =
        !options.metrics_only || options.requests || !plan.sees_every_slice;
    skeleton->rodata->hooks_every_charge =
        std::ranges::count(plan.hooks, "assign_cfs_rq_runtime", &Hook::function) == 0;
    bpf_map* scratch = skeleton->maps.scratch_buffers;
    bpf_map__set_value_size(scratch, bpf_map__value_size(scratch) +
                                         possible * Cpu{sizeof(ts_scanned_queue)});
    use_zeroed_bss(types, *skeleton);
    if (const int result = probes_bpf__load(skeleton.get()); result != 0)
        fail(types, "load the probes", -result);
    skeleton->bss->present_cpus = present;
    skeleton->bss->slice_ns = bandwidth_slice().count();
    skeleton->bss->watch_generation = 1;
    return skeleton;
}

void attach_all(const KernelTypes& types, LoadedObject& object) {
    const WaitNotice notice("attach", object.longest_turn);
    const auto keep = [&](const bpf_program* program, bpf_link* link, std::string_view target) {
        if (const int reason = errno; link == nullptr)
            fail(types, format("attach to {}", target), reason,
                 bpf_program__type(program) == BPF_PROG_TYPE_KPROBE);
        const bool is_fentry =
            bpf_program__type(program) == BPF_PROG_TYPE_TRACING && !is_tracepoint(program);
        (is_fentry ? object.fentry_links : object.other_links)
            .emplace_back(link, bpf_link__destroy);
    };
    const auto attach = [&](const Hook& hook, bool exit) {
        const bpf_program* program = program_for(*object.skeleton, hook, exit);
        keep(program,
             hook.attach == Attach::fentry
                 ? bpf_program__attach_trace(program)
                 : bpf_program__attach_kprobe(program, exit, hook.symbol.c_str()),
             hook.symbol);
    };
    bpf_program* program = nullptr;
    bpf_object__for_each_program(program, object.skeleton->obj) {
        if ((is_tracepoint(program) || program == object.skeleton->progs.spare_write) &&
            bpf_program__autoload(program))
            keep(program, bpf_program__attach_trace(program), bpf_program__name(program));
    }
    // Kprobes are more often refused, and fentry hooks can take long to remove again.
    std::vector<Hook> hooks = object.plan.hooks;
    std::stable_partition(hooks.begin(), hooks.end(),
                          [](const Hook& hook) { return hook.attach == Attach::kprobe; });
    for (const Hook& hook : hooks) {
        // The exit hook is attached first. An exit without its entry does nothing, but an entry
        // without its exit leaves stale state.
        if (hook.with_exit)
            attach(hook, true);
        attach(hook, false);
    }
}

LoadedObject load_with(const KernelTypes& types, const HookFinder& find,
                       const ProbeOptions& options) {
    LoadedObject object;
    const KernelModel model = object.model = detect_model(types);
    const bool has_vendor_code = has_vendor_bandwidth_code(types);
    const HookFinder find_allowed = [&](const std::string& function) -> std::optional<Hook> {
        // Its hook would take each restart of an idle period timer for a write to the limit.
        if (has_vendor_code && function == "__refill_cfs_bandwidth_runtime")
            return Hook{function, function, Attach::fentry, false,
                        "this kernel does not call it when a limit is written"};
        return std::ranges::count(options.avoid, function) > 0 ? std::nullopt : find(function);
    };
    object.plan = plan_hooks(model, find_allowed);
    if (options.requests)
        add_request_hooks(object.plan, find_allowed);
    if (has_vendor_code)
        object.plan.caveats.emplace_back(vendor_bandwidth_caveat);
    object.measures_waits = types.has_field("sched_info", "run_delay");
    if (!object.measures_waits)
        object.plan.caveats.emplace_back("this kernel was built without CONFIG_SCHED_INFO, so the "
                                         "wait time of each thread is unknown");

    // Direct reads also need the JIT compiler, which can be turned off.
    for (object.reads_directly = types.any_memory_type().has_value(); !object.skeleton;) {
        try {
            start_libbpf_log();
            object.skeleton = load(types, model, object.plan, options, object.reads_directly);
        } catch (const Unsupported&) {
            if (!std::exchange(object.reads_directly, false))
                throw;
        }
    }
    for (const Cpu cpu : list_cpus("online")) {
        // ENXIO means that the CPU has just gone offline.
        const int result = run_state_dump(*object.skeleton, TS_DUMP_INIT, {}, false, cpu);
        if (result < 0 && result != -ENXIO)
            fail(types, "run the state dump program", -result);
    }
    // A kernel without preemption has no Tasks RCU. One that has links for many fentry hooks uses
    // one ftrace_ops for all hooks, which it never frees. Neither waits.
    if (types.has_function("call_rcu_tasks") &&
        !types.has_function("bpf_tracing_multi_link_release"))
        object.longest_turn = longest_turn(*object.skeleton);
    return object;
}

// Kprobes cost more than fentry hooks, but the kernel removes them without waiting for throttled
// threads. Returns nothing if that wait would be short, or if kprobes cannot be used.
std::optional<LoadedObject> attach_kprobes_if_quicker(const KernelTypes& types, Duration turn,
                                                      const std::function<LoadedObject()>& load) {
    if (turn <= longest_harmless_turn)
        return std::nullopt;
    try {
        LoadedObject object = load();
        attach_all(types, object);
        inform(format("Using kprobes, because some throttled threads wait about {} for their turn. "
                      "The kernel would wait that long to remove each fentry hook.",
                      format_duration(turn)));
        return object;
    } catch (const Error&) {
        return std::nullopt;
    }
}

// Reading /proc/kallsyms is slow, so it is read only if the BTF is not enough.
class HookLookup {
public:
    explicit HookLookup(const KernelTypes& types) : types_(types) {}

    std::optional<Hook> by_symbol(const std::string& function, std::optional<Attach> only) {
        if (!symbols_)
            symbols_ = find_symbols(read_file("/proc/kallsyms").value_or(""), hookable_functions());
        const auto found = symbols_->find(function);
        if (found == symbols_->end())
            return std::nullopt;
        const bool typed = found->second == function && types_.has_function(function.c_str());
        if (only == Attach::fentry && !typed)
            return std::nullopt;
        return Hook{function, found->second,
                    only.value_or(typed ? Attach::fentry : Attach::kprobe)};
    }

    [[nodiscard]] std::optional<Hook> by_type(const std::string& function) const {
        return types_.has_function(function.c_str()) ? std::optional(Hook{function, function})
                                                     : std::nullopt;
    }

private:
    const KernelTypes& types_;
    std::optional<Symbols> symbols_;
};

HookFinder without_kprobes(HookFinder find, const std::string& cause) {
    return [find = std::move(find), cause](const std::string& function) {
        std::optional<Hook> hook = find(function);
        if (hook && hook->attach == Attach::kprobe)
            hook->obstacle = "only a kprobe can reach it, but " + cause;
        return hook;
    };
}

} // namespace

LoadedObject load_and_attach(const ProbeOptions& options) {
    start_libbpf_log();
    const KernelTypes types = KernelTypes::load();
    require_bandwidth_control(types);
    if (counts_maps_as_locked_memory(types))
        raise_locked_memory_limit();

    const TargetLookup targets(types);
    HookLookup lookup(types);
    const auto by_symbol = [&](std::optional<Attach> only) -> HookFinder {
        return [&lookup, only](const std::string& name) { return lookup.by_symbol(name, only); };
    };
    const HookFinder by_type_first = [&](const std::string& name) {
        const auto hook = lookup.by_type(name);
        return hook ? hook : lookup.by_symbol(name, options.attach);
    };
    // The BTF may list a function whose symbol has a suffix, and fentry cannot find such a
    // function.
    std::vector<HookFinder> strategies;
    if (options.attach != Attach::kprobe)
        strategies = {by_type_first, by_symbol(options.attach)};
    if (options.attach != Attach::fentry)
        strategies.push_back(by_symbol(Attach::kprobe));

    std::optional<Denied> kprobe_refusal;
    for (std::size_t attempt = 0;;) {
        try {
            LoadedObject object = load_with(types, strategies[attempt], options);
            const auto load_kprobes = [&] { return load_with(types, strategies.back(), options); };
            if (attempt == 0 && !options.attach) {
                if (auto with_kprobes =
                        attach_kprobes_if_quicker(types, object.longest_turn, load_kprobes))
                    return std::move(*with_kprobes);
            }
            attach_all(types, object);
            return object;
        } catch (const KprobeRefused& refused) {
            // The same strategy is tried again. It then has no kprobe that could be refused.
            kprobe_refusal.emplace(refused.what(), refused.hint(), refused.missing());
            for (HookFinder& strategy : strategies)
                strategy = without_kprobes(std::move(strategy), refused.cause());
        } catch (const Unsupported&) {
            if (++attempt == strategies.size())
                throw;
        } catch (const Denied& denied) {
            // A required function needs a kprobe, so the refusal of kprobes is the true cause.
            if (kprobe_refusal && denied.missing().empty())
                throw Denied(*kprobe_refusal);
            throw;
        }
    }
}

} // namespace ts
