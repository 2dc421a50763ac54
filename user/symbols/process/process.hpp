// A Process finds the files that hold one process's code, inside the process's own root and mounts.
#pragma once

#include "symbols/job.hpp"
#include "symbols/process/mappings.hpp"

#include <functional>

namespace ts::symbols {

class Process {
public:
    // This returns an earlier copy of the same file if there is one, so that it is read only once.
    using ShareFile = std::function<std::shared_ptr<const OpenFile>(OpenFile)>;

    // `proc` is where the node's /proc is mounted.
    Process(std::string proc, const ProcessId& id) : proc_(std::move(proc)), id_(id) {}

    // Fills in the job's locations, its perf map and its language.
    void locate(Job& job, const ShareFile& share);

    // Returns false if the process has exited, or now runs another program.
    [[nodiscard]] bool is_alive() const { return !directory_.empty() && start_time_in(directory_); }
    [[nodiscard]] Clock::time_point last_used() const { return last_used_; }

private:
    struct Code {
        std::shared_ptr<const OpenFile> file;
        std::shared_ptr<const Frame> fallback;
        std::string link = {}; // The mapping's entry in map_files led here when it was opened.
        Clock::time_point checked_at = {};
    };

    [[nodiscard]] std::optional<Duration> start_time_in(const std::string& directory) const;
    [[nodiscard]] std::optional<std::size_t> find(std::uint64_t address) const;
    bool needs_reading(const Job& job);
    [[nodiscard]] std::string link_of(const Mapping& mapping) const;
    bool has_replaced_a_library(const Job& job);
    void read(std::uint32_t tid);
    bool read_mappings(const std::string& directory);
    [[nodiscard]] Code open_code(const Mapping& mapping, const ShareFile& share) const;
    void open_perf_map();

    std::string proc_;
    ProcessId id_;
    std::string directory_; // This is empty until the process has been read.
    FrameKind problem_ = FrameKind::gone;
    std::shared_ptr<const RootedFs> root_;
    std::string root_path_;
    std::vector<Mapping> mappings_;
    std::vector<Code> code_; // Each mapping has an entry, which is empty until it is needed.
    Language language_ = Language::native;

    std::string perf_map_path_;
    std::uint32_t user_ = 0;
    Duration started_{}; // This counts from the boot.
    std::shared_ptr<const OpenFile> perf_map_;

    Clock::time_point first_used_ = Clock::now();
    Clock::time_point last_used_ = first_used_;
    std::optional<Clock::time_point> read_at_;
    Clock::duration read_cost_{};
    Clock::time_point perf_map_sought_at_;
};

} // namespace ts::symbols
