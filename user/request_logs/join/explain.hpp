// Puts the result of a join into words.
#pragma once

#include "request_logs/join/join_result.hpp"

namespace ts::request_logs {

// Throws an Error if the log has nothing to do with the traces, in its times or in its names.
std::vector<Message> explain_join(const RequestLog& log, const JoinResult& result);

// Returns text such as "'a', 'b', 'c' and 4 more".
std::string list_some(const std::vector<std::string>& names);

} // namespace ts::request_logs
