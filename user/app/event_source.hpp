// Findings from the kernel or from a trace, whichever the options name.
#pragma once

#include "app/live_session.hpp"
#include "domain/selector.hpp"

namespace ts {

// Refuses options that do not go together, or that would write over a trace. Call it first.
void check_source(const SourceOptions& options, const OutputOptions& output);
// Its two parts, which allow for several traces.
void check_file_options(const SourceOptions& options);
void check_destinations(const SourceOptions& options, const OutputOptions& output);

// Tells the listener what it finds, and flushes the output as it goes. `tap` is given the events
// too: of a trace, even those that are not selected.
RunResult analyse(const SourceOptions& options, Listener& listener, Output& output,
                  EventSink* tap = nullptr);

// The kernel, with a recording if the options ask for one.
RunResult analyse_kernel(const SourceOptions& options, Listener& listener, Consumer consumer);

// One file, with the options' selectors and time range.
RunResult analyse_file(const std::string& path, const SourceOptions& options, Listener& listener,
                       const std::function<void()>& on_chunk = {}, EventSink* tap = nullptr);

// Selectors that matched nothing, and some of what there was.
struct UnmatchedSelectors {
    std::vector<Selector> selectors;
    std::vector<Identity> seen;
};

// The same, but it tells only of damage.
UnmatchedSelectors read_among_many(const std::string& path, const SourceOptions& options,
                                   Listener& listener);

// Says why the summary fails any --fail-if, and gives the exit status for it all.
ExitStatus apply_gate(const Summary& summary, const std::vector<Condition>& conditions,
                      const RunResult& result);
// The same, given the reasons.
ExitStatus close_gate(std::vector<std::string> failures, const std::vector<Condition>& conditions,
                      const RunResult& result);

} // namespace ts
