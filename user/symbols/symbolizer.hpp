// A Symbolizer names user stacks on two other threads. Reading a process's files can block, and the
// reader of the ring buffer must never wait for that. One thread opens the files and the other
// reads them, so that a large program does not make it miss a process that exits soon.
#pragma once

#include "symbols/job.hpp"

namespace ts::symbols {

class Symbolizer {
public:
    // If a thread is stuck for this long, new threads take over. The cgroup that caused it is not
    // read until the old thread has returned.
    static constexpr Duration patience = std::chrono::seconds(5);

    // `proc` is where the node's /proc is mounted.
    explicit Symbolizer(std::string proc);
    Symbolizer(const Symbolizer&) = delete;
    Symbolizer& operator=(const Symbolizer&) = delete;
    // The destructor does not wait for the threads.
    ~Symbolizer();

    // The stack must have an address. Cancel the job if its result is no longer needed.
    std::shared_ptr<Job> submit(RawStack raw);

private:
    struct Threads;

    void replace_stuck_threads();

    std::string proc_;
    std::shared_ptr<Threads> threads_; // This is null while too many threads are stuck.
    std::vector<std::pair<std::weak_ptr<Threads>, GroupId>> stuck_;
};

// Returns whether this /proc shows the processes of the whole node, under the ids that the probes
// report.
bool shows_node_processes(const std::string& proc);

} // namespace ts::symbols
