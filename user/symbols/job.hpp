// A Job is one user stack on its way from addresses to names. It passes through two threads, and
// each fills in its own part.
#pragma once

#include "event.hpp"
#include "node/rooted_fs.hpp"

#include <atomic>

namespace ts::symbols {

using Clock = std::chrono::steady_clock;

// A pid is not enough to know a process's code, because it can run another program, or be reused.
struct ProcessId {
    std::uint32_t pid = 0;
    std::uint64_t start_stack = 0;
    std::uint64_t end_code = 0;
    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated code.
    auto operator<=>(const ProcessId&) const = default;
};

struct RawStack {
    ProcessId process;
    std::uint32_t tid = 0;
    GroupId cgroup = 0;
    std::vector<std::uint64_t> addresses; // The innermost comes first.
};

// An OpenFile is a program, a library or a perf map. It can be read after its process has exited.
struct OpenFile {
    Fd fd;
    std::string name = {};
    std::shared_ptr<const RootedFs> root = {};
};

struct Location {
    std::uint64_t address = 0;
    // The address is in this file, at this offset.
    std::shared_ptr<const OpenFile> file = {};
    std::uint64_t offset = 0;
    // Without a file, this describes the code. It is null if no code is known at the address.
    std::shared_ptr<const Frame> fallback = {};
};

struct Job {
    RawStack raw;
    Clock::time_point received = Clock::now();

    std::vector<Location> locations = {};
    std::shared_ptr<const OpenFile> perf_map = {};

    Stack stack = {}; // Other threads may read this once `is_done` is set.
    std::atomic<bool> is_done = false;
    std::atomic<bool> is_cancelled = false;
};

// Returns the shared frame of this kind that has no function and no file.
const std::shared_ptr<const Frame>& unnamed_frame(FrameKind kind);
// Returns a job that is done, with only that frame.
std::shared_ptr<Job> unnamed_job(FrameKind kind);

} // namespace ts::symbols
