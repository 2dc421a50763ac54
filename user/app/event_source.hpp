// Analyses the events of the kernel or of a trace, whichever the options name.
#pragma once

#include "analysis/detect/listener.hpp"
#include "app/live_session.hpp"
#include "domain/selector.hpp"
#include "output/common/output.hpp"

namespace ts {

// Passes the results to the listener, and flushes the output regularly. The extra sink gets the
// events too. From a trace, it also gets the events of groups that are not selected.
RunResult analyse(const SourceOptions& options, Listener& listener, Output& output,
                  EventSink* extra_sink = nullptr);

// Analyses the kernel's events, and also records them if the options ask for that.
RunResult analyse_kernel(const SourceOptions& options, Listener& listener, Consumer consumer);

// Analyses one file, with the selectors and the time range of the options.
RunResult analyse_file(const std::string& path, const SourceOptions& options, Listener& listener,
                       const std::function<void()>& on_chunk = {}, EventSink* extra_sink = nullptr);

struct UnmatchedSelectors {
    std::vector<Selector> selectors;
    std::vector<Identity> seen; // These are some of the groups that existed, for suggestions.
};

// Analyses one file out of many. It warns only about damage, and returns the unmatched selectors.
UnmatchedSelectors analyse_file_in_batch(const std::string& path, const SourceOptions& options,
                                         Listener& listener);

} // namespace ts
