#include "app/trace_analysis.hpp"

#include "app/event_source.hpp"
#include "base/log.hpp"
#include "request_logs/join/explain.hpp"

namespace ts {
namespace {

void print(const std::vector<request_logs::Message>& messages) {
    for (const request_logs::Message& message : messages)
        (message.is_warning ? warn : inform)(message.text);
}

} // namespace

RequestLogOptions with_contents(RequestLogOptions logs) {
    if (logs.files.empty() || logs.contents)
        return logs;
    show_status("Reading the request log");
    request_logs::RequestLog log =
        request_logs::read_logs(logs.files, logs.offset.value_or(Duration()));
    log.offset_option = logs.offset_option;
    print(log.messages);
    logs.contents = std::make_shared<request_logs::RequestLog>(std::move(log));
    return logs;
}

TraceAnalysis::TraceAnalysis(const SourceOptions& options, Listener& listener,
                             DemandExtractor* extractor)
    : logs_(with_contents(options.logs)),
      joiner_(logs_.contents ? std::make_unique<request_logs::Joiner>(
                                   *logs_.contents, options.select != SelectorOptions())
                             : nullptr),
      listeners_{&listener, joiner_.get()}, analyzer_(listeners_.simplest()) {
    if (joiner_ && extractor != nullptr)
        joiner_->send_to(joined_.emplace(
            std::vector<EventSink*>{&analyzer_, &extractor->take_requests_from_log()}));
    else if (joiner_)
        joiner_->send_to(analyzer_);
}

request_logs::JoinResult TraceAnalysis::join_result() const {
    return joiner_ ? joiner_->result() : request_logs::JoinResult();
}

void TraceAnalysis::explain_join() const {
    ts::explain_join(logs_, join_result());
}

void explain_join(const RequestLogOptions& logs, const request_logs::JoinResult& result) {
    if (logs.contents)
        print(request_logs::explain_join(*logs.contents, result));
}

} // namespace ts
