// A Namer turns the locations of a job into frames. It reads each file's tables when they are first
// needed, which can take a second.
#pragma once

#include "symbols/job.hpp"
#include "symbols/tables/perf_map.hpp"
#include "symbols/tables/program_symbols.hpp"

namespace ts::symbols {

class Namer {
public:
    // Beyond this, the tables that were used longest ago are dropped.
    static constexpr std::size_t max_memory_bytes = 128U << 20U;

    void run(Job& job);
    // Drops the tables of the files that no process uses any more.
    void clean_up();

private:
    struct Entry {
        std::unique_ptr<ProgramSymbols> program;
        std::unique_ptr<PerfMap> perf_map;
        Clock::time_point last_used;
        std::size_t memory_bytes = 0;
    };

    // These return null if there is no CPU time left for reading a file.
    ProgramSymbols* program_of(const std::shared_ptr<const OpenFile>& file);
    PerfMap* perf_map_of(const std::shared_ptr<const OpenFile>& file);
    std::shared_ptr<const Frame> frame_of(const Location& location, PerfMap* perf_map, Job& job);
    void count_memory(const std::shared_ptr<const OpenFile>& file);
    void update_budget();

    Demangler demangler_;
    std::map<std::shared_ptr<const OpenFile>, Entry> entries_;
    std::size_t memory_bytes_ = 0;
    std::shared_ptr<const OpenFile> map_in_use_;

    // A container can run any number of large programs, so this thread's CPU time is rationed.
    Duration budget_ = Duration::max() / 2;
    Duration cpu_time_{};
    Clock::time_point budget_updated_ = Clock::now();
};

} // namespace ts::symbols
