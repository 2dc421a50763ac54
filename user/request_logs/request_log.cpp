#include "request_logs/request_log.hpp"

#include "base/format.hpp"
#include "base/units.hpp"
#include "request_logs/formats/formats.hpp"

#include <algorithm>
#include <map>

namespace ts::request_logs {
namespace {

constexpr InputKind log_file{"a request log", "", "",
                             "Name each log file with its own --request-log."};

// A sidecar's log and a set of spans hold both the requests that a server got and the calls that it
// made. The calls are used only if there is nothing else, as in the log of a caller.
void choose_sides(RequestLog& log, bool (*is_of_kind)(LogFormat), std::string_view calls,
                  std::string_view served) {
    std::uint64_t by_clients = 0;
    std::uint64_t by_servers = 0;
    for (const Origin& origin : log.origins) {
        if (is_of_kind(origin.format))
            (origin.side == Side::server ? by_servers : by_clients) += origin.requests;
    }
    if (by_clients == 0)
        return;
    if (by_servers == 0) {
        log.messages.push_back({format("There is no {} in {}, so the {}s are used. They must be "
                                       "calls to the traced workload.",
                                       served, log.name, calls),
                                false});
        return;
    }
    for (Origin& origin : log.origins) {
        if (is_of_kind(origin.format))
            origin.used = origin.side == Side::server;
    }
    log.messages.push_back({format("Only the {}s are used, which leaves out {}.", served,
                                   format_count(by_clients, calls)),
                            false});
}

void warn_about_double_counting(RequestLog& log) {
    std::map<LogFormat, std::pair<WallTime, WallTime>> times;
    for (const Origin& origin : log.origins) {
        if (!origin.used)
            continue;
        auto& [first, last] =
            times.try_emplace(origin.format, origin.first_end, origin.last_end).first->second;
        first = std::min(first, origin.first_end);
        last = std::max(last, origin.last_end);
    }
    for (auto one = times.begin(); one != times.end(); ++one) {
        for (auto other = std::next(one); other != times.end(); ++other) {
            if (one->second.first > other->second.second ||
                other->second.first > one->second.second)
                continue;
            log.messages.push_back(
                {format("{} and {} cover the same time, and a request that is in both is counted "
                        "twice",
                        describe(one->first), describe(other->first))});
            return;
        }
    }
}

void finish(RequestLog& log) {
    log.records.finish();
    choose_sides(log, holds_spans, "client span", "server span");
    choose_sides(
        log, [](LogFormat kind) { return kind == LogFormat::envoy; }, "outbound request",
        "inbound request");
    for (const Origin& origin : log.origins) {
        if (!origin.used)
            continue;
        log.requests += origin.requests;
        log.first_end = std::min(log.first_end, origin.first_end);
        log.last_end = std::max(log.last_end, origin.last_end);
    }
    warn_about_double_counting(log);
}

} // namespace

RequestLog read_logs(const std::vector<std::string>& paths, Duration offset) {
    RequestLog log;
    log.offset = offset;
    OriginTable origins(log.origins);
    for (const std::string& path : paths) {
        Input input = Input::open(path, log_file);
        log.name = paths.size() == 1 ? input.name() : format("the {} request logs", paths.size());
        read_any_format(input, log, origins);
    }
    finish(log);
    return log;
}

RequestLog read_log(Input input, Duration offset) {
    RequestLog log;
    log.name = input.name();
    log.offset = offset;
    OriginTable origins(log.origins);
    read_any_format(input, log, origins);
    finish(log);
    return log;
}

} // namespace ts::request_logs
