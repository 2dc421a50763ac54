// Findings from the kernel or from a trace, whichever the options name.
#pragma once

#include "app/live_session.hpp"
#include "domain/selector.hpp"

namespace ts {

// Refuses options that do not go together, or that would write over a trace. Call it first.
void check_source(const TraceOptions& options, const OutputOptions& output);
// Its two parts, which allow for several traces.
void check_file_options(const TraceOptions& options);
void check_destinations(const TraceOptions& options, const OutputOptions& output);

// Tells the listener what it finds, and flushes the output as it goes. `tap` is given the events
// too: of a trace, even those that are not selected.
Ending analyse(const TraceOptions& options, Listener& listener, Output& output,
               EventSink* tap = nullptr);

// The kernel, with a recording if the options ask for one.
Ending analyse_kernel(const TraceOptions& options, Listener& listener, Consumer consumer);

// One file, with the options' selectors and time range.
Ending analyse_file(const std::string& path, const TraceOptions& options, Listener& listener,
                    const std::function<void()>& on_chunk = {}, EventSink* tap = nullptr);

// Selectors that matched nothing, and some of what there was.
struct Unmet {
    std::vector<Wish> wishes;
    std::vector<Identity> seen;
};

// The same, but it tells only of damage.
Unmet read_among_many(const std::string& path, const TraceOptions& options, Listener& listener);

// Says why the summary fails any --fail-if, and gives the exit status for it all.
ExitStatus apply_gate(const Summary& summary, const std::vector<Condition>& conditions,
                      const Ending& ending);
// The same, given the reasons.
ExitStatus close_gate(std::vector<std::string> failures, const std::vector<Condition>& conditions,
                      const Ending& ending);

} // namespace ts
