#include "symbols/namer.hpp"

#include "base/clock.hpp"

#include <algorithm>
#include <utility>

namespace ts::symbols {
namespace {

using namespace std::chrono_literals;

// The thread may use this much CPU time at once, and one part in this many of a CPU on average.
constexpr Duration max_budget = 10s;
constexpr int share_of_cpu = 5;
// A job that reads no table takes far less than this, and does not count.
constexpr Duration max_ordinary_cost = 2ms;

} // namespace

void Namer::update_budget() {
    const Clock::time_point now = Clock::now();
    const Duration cpu_time = thread_cpu_time();
    budget_ += (now - std::exchange(budget_updated_, now)) / share_of_cpu;
    const Duration used = cpu_time - std::exchange(cpu_time_, cpu_time);
    budget_ = std::min(budget_, max_budget) - (used > max_ordinary_cost ? used : Duration());
}

ProgramSymbols* Namer::program_of(const std::shared_ptr<const OpenFile>& file) {
    Entry& entry = entries_[file];
    if (!entry.program) {
        update_budget();
        if (budget_ > Duration())
            entry.program = std::make_unique<ProgramSymbols>(file->fd, file->name, *file->root);
    }
    return entry.program.get();
}

PerfMap* Namer::perf_map_of(const std::shared_ptr<const OpenFile>& file) {
    Entry& entry = entries_[file];
    if (!entry.perf_map)
        entry.perf_map = std::make_unique<PerfMap>(file->fd);
    if (budget_ <= Duration())
        return nullptr;
    entry.perf_map->update();
    return entry.perf_map.get();
}

// Returns null if the address is not code.
std::shared_ptr<const Frame> Namer::frame_of(const Location& location, PerfMap* perf_map,
                                             Job& job) {
    std::shared_ptr<const Frame> frame = location.fallback;
    if (location.file) {
        ProgramSymbols* program = program_of(location.file);
        frame = program != nullptr ? program->frame_at(location.offset, demangler_)
                                   : unnamed_frame(FrameKind::too_slow);
        if (program != nullptr && program->is_go())
            job.stack.language = Language::go;
        count_memory(location.file);
    }
    // A perf map also names code that is in a file, such as the built-in functions of Node.js.
    if (perf_map != nullptr && (!frame || frame->function.empty())) {
        if (std::shared_ptr<const Frame> named = perf_map->frame_at(location.address))
            return named;
    }
    const bool map_was_skipped = job.perf_map && perf_map == nullptr;
    return frame && frame->kind == FrameKind::jit && map_was_skipped
               ? unnamed_frame(FrameKind::too_slow)
               : frame;
}

void Namer::count_memory(const std::shared_ptr<const OpenFile>& file) {
    Entry& entry = entries_.at(file);
    const std::size_t bytes = entry.program    ? entry.program->memory_bytes()
                              : entry.perf_map ? entry.perf_map->memory_bytes()
                                               : 0;
    memory_bytes_ += bytes - std::exchange(entry.memory_bytes, bytes);
    entry.last_used = budget_updated_;
    // The job's perf map is in use, and stays.
    while (memory_bytes_ > max_memory_bytes) {
        const auto oldest = std::ranges::min_element(entries_, {}, [&](const auto& one) {
            return one.first == map_in_use_ ? Clock::time_point::max() : one.second.last_used;
        });
        if (oldest->first == map_in_use_)
            break;
        memory_bytes_ -= oldest->second.memory_bytes;
        entries_.erase(oldest);
    }
}

void Namer::run(Job& job) {
    update_budget();
    map_in_use_ = job.perf_map;
    PerfMap* perf_map = job.perf_map ? perf_map_of(job.perf_map) : nullptr;
    // Below a function with no frame pointer, the kernel takes any data for addresses.
    for (const Location& location : job.locations) {
        std::shared_ptr<const Frame> frame = frame_of(location, perf_map, job);
        if (!frame)
            break;
        job.stack.frames.push_back(std::move(frame));
    }
    if (job.perf_map)
        count_memory(job.perf_map);
    job.locations = {};
    job.perf_map = map_in_use_ = nullptr;
    job.is_done = true;
}

void Namer::clean_up() {
    std::erase_if(entries_, [&](const auto& one) {
        const bool is_unused = one.first.use_count() == 1;
        memory_bytes_ -= is_unused ? one.second.memory_bytes : 0;
        return is_unused;
    });
}

} // namespace ts::symbols
