// A StackFeed connects the samples of a live trace to its stream of events.
#pragma once

#include "capture/loader/stack_sampler.hpp"
#include "capture/stacks/sample_merger.hpp"

namespace ts {

class StackFeed {
public:
    using GroupsOf = decltype(SampleMerger::Sources::groups_of);

    // `root` has the node's /proc. It is empty if that is this process's own /proc.
    StackFeed(StackSampler& sampler, const std::string& root, GroupsOf groups_of, EventSink& sink);

    // The selected groups' events go here, and reach the sink together with the samples.
    SampleMerger& merger() { return merger_; }
    [[nodiscard]] int wake_fd() const { return sampler_.wake_fd(); }
    // Call this before each poll of the capture, and when wake_fd() is readable.
    void poll();

    void warn_of_missing_rights() const;

private:
    StackSampler& sampler_;
    std::string root_;
    symbols::KernelSymbols kernel_;
    symbols::Symbolizer symbolizer_;
    SampleMerger merger_;
    Time next_cpu_check_;
};

// These return why this process cannot name the functions of programs, or of the kernel.
std::optional<std::string> obstacle_to_program_names(const std::string& root);
std::optional<std::string> obstacle_to_kernel_names(const symbols::KernelSymbols& kernel);

// Naming keeps a few files open for each process, so this allows as many as the system does. Start
// any other program first, so that it keeps the usual limit.
void raise_open_file_limit();

} // namespace ts
