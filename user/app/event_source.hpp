// Analyses the events of the kernel or of a trace, whichever the options name.
#pragma once

#include "analysis/detect/listener.hpp"
#include "app/live_session.hpp"
#include "domain/selector.hpp"
#include "output/common/output.hpp"

namespace ts {

namespace request_logs {
struct JoinResult;
}

// Reads the request logs, unless that has been done, and prints what they hold. A command that
// reads a trace more than once calls this first.
RequestLogOptions with_contents(RequestLogOptions logs);

class DemandExtractor;

// Passes the results to the listener, and flushes the output regularly. The extractor gets the
// events too. From a trace, it also gets the events of groups that are not selected.
RunResult analyse(const SourceOptions& options, Listener& listener, Output& output,
                  DemandExtractor* extractor = nullptr);

// Analyses the kernel's events, and also records them if the options ask for that.
RunResult analyse_kernel(const SourceOptions& options, Listener& listener, Consumer consumer);

// Analyses one file, with the selectors and the time range of the options.
RunResult analyse_file(const std::string& path, const SourceOptions& options, Listener& listener,
                       const std::function<void()>& on_chunk = {},
                       DemandExtractor* extractor = nullptr);

struct UnmatchedSelectors {
    std::vector<Selector> selectors;
    std::vector<Identity> seen; // These are some of the groups that existed, for suggestions.
};

// Analyses one file out of many. It warns only about damage, and returns the unmatched selectors.
// What became of the requests in the logs is added to `joined`.
UnmatchedSelectors analyse_file_in_batch(const std::string& path, const SourceOptions& options,
                                         Listener& listener, request_logs::JoinResult& joined,
                                         DemandExtractor* extractor = nullptr);

} // namespace ts
