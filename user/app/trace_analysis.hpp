// Connects the request logs that the options name to the analysis of a trace.
#pragma once

#include "analysis/detect/analyzer.hpp"
#include "analysis/detect/listener_fan_out.hpp"
#include "app/options.hpp"
#include "event_fan_out.hpp"
#include "predict/demand/extractor.hpp"
#include "request_logs/join/joiner.hpp"

namespace ts {

// A TraceAnalysis is an analyzer that also gets the requests of the logs, if there are any.
class TraceAnalysis {
public:
    // It reads the logs, unless they have been read. The extractor gets their requests too.
    TraceAnalysis(const SourceOptions& options, Listener& listener,
                  DemandExtractor* extractor = nullptr);

    EventSink& sink() { return joiner_ ? static_cast<EventSink&>(*joiner_) : analyzer_; }

    // Call these after the last event. The result is empty if there is no log.
    [[nodiscard]] request_logs::JoinResult join_result() const;
    void explain_join() const;

private:
    RequestLogOptions logs_;
    std::unique_ptr<request_logs::Joiner> joiner_;
    ListenerFanOut listeners_;
    Analyzer analyzer_;
    std::optional<EventFanOut> joined_;
};

// Prints what became of the requests. Throws an Error if the logs have nothing to do with the
// traces.
void explain_join(const RequestLogOptions& logs, const request_logs::JoinResult& result);

} // namespace ts
