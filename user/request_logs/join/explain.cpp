#include "request_logs/join/explain.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"

#include <algorithm>

namespace ts::request_logs {
namespace {

using namespace std::chrono_literals;

// Returns text that the option takes, such as `--log-offset -1h30m` or `--log-offset 37ms`.
std::string option_to_shift(const RequestLog& log, Duration shift) {
    const Duration offset = log.offset + shift;
    Duration rest = std::chrono::abs(offset);
    std::string text = log.offset_option + (offset < 0s ? " -" : " ");
    constexpr std::pair<Duration, std::string_view> units[] = {
        {1h, "h"}, {1min, "m"}, {1ms, "ms"}, {1ns, "ns"}};
    for (const auto& [size, name] : units) {
        if (rest >= size)
            text += format("{}{}", rest / size, name);
        rest %= size;
    }
    return offset == 0s ? text + "0" : text;
}

Duration overlap(WallInterval one, WallInterval other) {
    return std::min(one.end, other.end) - std::max(one.start, other.start);
}

// Returns the smallest difference between time zones that puts most of the log into the trace, or
// most of the trace into the log.
std::optional<Duration> zone_shift(WallInterval log, WallInterval trace) {
    std::vector<Duration> sizes{3h + 30min, 4h + 30min, 5h + 30min, 5h + 45min,
                                6h + 30min, 9h + 30min, 10h + 30min};
    for (int hours = 14; hours >= 1; --hours)
        sizes.insert(sizes.begin(), 1h * hours);
    const Duration shorter = std::min(log.end - log.start, trace.end - trace.start);
    for (const Duration size : sizes) {
        for (const Duration shift : {-size, size}) {
            if (2 * overlap({log.start + shift, log.end + shift}, trace) >= shorter)
                return shift;
        }
    }
    return std::nullopt;
}

[[noreturn]] void refuse_other_time(const RequestLog& log,
                                    const std::vector<WallInterval>& traces) {
    WallInterval all = traces.front();
    for (const WallInterval& trace : traces)
        all = {std::min(all.start, trace.start), std::max(all.end, trace.end)};
    const auto describe_time = [](WallInterval time) {
        return format("from {} to {}", format_date_and_time(time.start),
                      format_date_and_time(time.end));
    };
    const WallInterval logged{log.first_end, log.last_end};
    const auto shift = zone_shift(logged, all);
    throw Error(
        ExitStatus::failed,
        format("no request in {} ended during {}", log.name,
               traces.size() == 1 ? "the trace" : "any of the traces"),
        format("The requests ended {}{}. {} read {}. {}", describe_time(logged),
               log.offset == 0s ? "" : ", with the offset added",
               traces.size() == 1 ? "The trace was" : "The traces were", describe_time(all),
               shift ? format("If the log's time zone is wrong, give {}.",
                              option_to_shift(log, *shift))
                     : format("Use the log of the same run. If its clock was wrong, correct that "
                              "with {}.",
                              log.offset_option)));
}

std::string name_of(const Names& names) {
    if (!names.pod.empty() || !names.pod_uid.empty()) {
        const std::string& pod = names.pod.empty() ? names.pod_uid : names.pod;
        return (names.k8s_namespace.empty() ? "" : names.k8s_namespace + '/') + pod +
               (names.container.empty() ? "" : '/' + names.container);
    }
    if (!names.container.empty())
        return names.container;
    if (!names.host.empty() && !names.service.empty())
        return format("{} on {}", names.service, names.host);
    return names.service + names.host + (names.service == names.host ? names.k8s_namespace : "");
}

struct Totals {
    std::uint64_t during_trace = 0;
    std::uint64_t joined = 0;
    std::uint64_t unmatched = 0;
    std::set<std::string> unmatched_names;
    std::set<std::string> mixed_services;
    bool joined_twice = false;
};

Totals add_up(const RequestLog& log, const JoinResult& result) {
    Totals totals;
    for (std::size_t id = 0; id < result.origins.size(); ++id) {
        const OriginJoin& join = result.origins[id];
        const Origin& origin = log.origins[id];
        totals.during_trace += join.during_trace;
        totals.joined += std::min(join.joined, origin.requests);
        totals.joined_twice |= join.joined > origin.requests;
        if (join.by_selection && !origin.names.service.empty())
            totals.mixed_services.insert(origin.names.service);
        // With several traces, a pod that one node has is naturally missing from the others.
        if (join.joined == join.during_trace || (result.times.size() > 1 && join.joined > 0))
            continue;
        totals.unmatched += std::min(join.during_trace - join.joined, origin.requests);
        totals.unmatched_names.insert(name_of(origin.names));
    }
    totals.unmatched_names.erase("");
    return totals;
}

std::string list_all(const std::set<std::string>& names) {
    return list_some({names.begin(), names.end()});
}

[[noreturn]] void refuse_other_names(const RequestLog& log, const JoinResult& result,
                                     const Totals& totals) {
    throw Error(ExitStatus::failed,
                format("the requests in {} went to {}, and no selected group has such a name",
                       log.name, list_all(totals.unmatched_names)),
                result.trace_pods.empty()
                    ? "No selected group has a pod's name. Keep only one pod's requests in the "
                      "log, and select its group with --cgroup, --unit or --container."
                    : format("The selected pods are {}. Use the log of one of them, or the trace "
                             "of another node.",
                             list_all(result.trace_pods)));
}

std::string explain_clock(const RequestLog& log, const ClockFinding& finding) {
    const ClockMismatch& mismatch = finding.mismatch;
    const std::string evidence =
        mismatch.replies_in_freezes == 0
            ? format("the slow requests in {} are not at the times when {} was frozen.", log.name,
                     quote(finding.group))
            : format("{} in {} ended while {} was frozen and could not reply.",
                     format_count(mismatch.replies_in_freezes, "request"), log.name,
                     quote(finding.group));
    if (!mismatch.shift)
        return format("{} No shift of up to {} clearly explains that. The log may hold requests "
                      "that other replicas served, or its clock may be wrong. The requests that "
                      "met a stall may not be the ones shown.",
                      evidence, format_duration(max_clock_shift));
    std::string text =
        format("{} The log's clock seems to be {} {} the node's. To correct that, "
               "give {}.",
               evidence, format_duration(std::chrono::abs(*mismatch.shift)),
               *mismatch.shift < 0s ? "ahead of" : "behind", option_to_shift(log, *mismatch.shift));
    if (mismatch.other_shift)
        text += format(" This is not certain, because stalls repeat in each period: {} fits about "
                       "as well.",
                       option_to_shift(log, *mismatch.other_shift));
    return text;
}

// Returns 1 if the log's figure is clearly higher, -1 if it is clearly lower, and otherwise 0.
int direction(Duration logged, Duration measured) {
    if (std::chrono::abs(logged - measured) <= std::max<Duration>(measured / 20, 1ms))
        return 0;
    return logged > measured ? 1 : -1;
}

std::string_view reason_for_count(const Comparison& both) {
    // The first and the last request can fall on either side of the time that is compared.
    const std::uint64_t tolerance = std::max<std::uint64_t>(both.measured.count / 100, 1);
    if (both.logged.count > both.measured.count + tolerance)
        return " The log has more requests. It may include those of other replicas, or requests "
               "over HTTP/2 or gRPC, which --requests cannot time.";
    if (both.logged.count + tolerance >= both.measured.count)
        return "";
    return holds_spans(both.format)
               ? " The log has fewer requests, probably because the spans are sampled."
               : " The log has fewer requests. It may lack those of other clients, such as health "
                 "checks, and --requests also counts the steps of a TLS handshake.";
}

std::string_view reason_for_latency(const Comparison& both) {
    const int median = direction(both.logged.p50, both.measured.p50);
    const int tail = direction(both.logged.p99, both.measured.p99);
    if (median == 0 && tail == 0)
        return "";
    const bool is_higher = (tail != 0 ? tail : median) > 0;
    if (both.side == Side::server)
        return is_higher ? " The log's latency is higher, probably because a proxy adds its own "
                           "time, or because the log includes sending the reply to a slow client."
                         : " The log's latency is lower, because a server starts its clock only "
                           "when it reads a request. That leaves out the time that the request "
                           "waited in its socket, which is long during a stall.";
    if (is_higher)
        return " The log's latency is higher, because a client also counts the network and its "
               "own delays.";
    return both.format == LogFormat::k6
               ? " The log's latency is lower, probably because k6 leaves out connecting and the "
                 "TLS handshake."
               : " The log's latency is lower, so it probably holds other requests than the ones "
                 "that this group served.";
}

std::string explain_comparison(const Comparison& both) {
    const auto figures = [](const RequestFigures& one) {
        return format("{} (p50 {}, p99 {})", format_count(one.count, "request"),
                      format_duration(one.p50), format_duration(one.p99));
    };
    const std::string reasons = format("{}{}", reason_for_count(both), reason_for_latency(both));
    return format("The log is used in place of the requests in the trace. For {}, the log has {}, "
                  "and --requests measured {} in the same time.{}",
                  quote(both.group), figures(both.logged), figures(both.measured),
                  reasons.empty() ? " The two agree." : reasons);
}

} // namespace

std::string list_some(const std::vector<std::string>& names) {
    constexpr std::size_t max_shown = 5;
    std::vector<std::string> parts;
    for (std::size_t index = 0; index < std::min(names.size(), max_shown); ++index)
        parts.push_back(quote(names[index]));
    if (names.size() > max_shown)
        parts.push_back(format("{} more", names.size() - max_shown));
    if (parts.size() < 2)
        return join(parts, "");
    const std::string last = std::move(parts.back());
    parts.pop_back();
    return format("{} and {}", join(parts, ", "), last);
}

std::vector<Message> explain_join(const RequestLog& log, const JoinResult& result) {
    if (result.times.empty())
        return {};
    const Totals totals = add_up(log, result);
    if (totals.during_trace == 0) {
        if (std::ranges::none_of(result.times, [&](const WallInterval& trace) {
                return log.first_end <= trace.start && log.last_end > trace.end;
            }))
            refuse_other_time(log, result.times);
        return {{format("{} has earlier and later requests, but none that ended during the trace",
                        log.name)}};
    }
    if (!result.had_groups)
        return {
            {format("the requests in {} were not used, because no group was selected", log.name)}};
    if (totals.joined == 0)
        refuse_other_names(log, result, totals);

    std::vector<Message> messages;
    if (totals.joined < log.requests && totals.unmatched == 0)
        messages.push_back({format("Of the {} requests, {} ended during the time that was read.",
                                   log.requests, totals.joined),
                            false});
    if (totals.unmatched > 0)
        messages.push_back({format("Used {}, and left out {} that no selected group served{}{}.",
                                   format_count(totals.joined, "request"), totals.unmatched,
                                   totals.unmatched_names.empty() ? "" : ": those of ",
                                   list_all(totals.unmatched_names)),
                            false});
    if (totals.mixed_services.size() > 1)
        messages.push_back(
            {format("{} has requests to the services {}, and all of them were used, because none "
                    "has the name of a selected group. Keep only the traced service in the log.",
                    log.name, list_all(totals.mixed_services))});
    if (result.most_unrelated > 1)
        messages.push_back(
            {format("{} does not say which of {} groups served a request, so each of them is shown "
                    "with all the requests. Select one group, or add the pod's name to the log.",
                    log.name, result.most_unrelated)});
    if (totals.joined_twice)
        messages.push_back(
            {format("some requests in {} were joined with more than one trace, because the traces "
                    "cover the same time. Add the pod's name to the log, or report on one trace.",
                    log.name)});
    if (!result.only_in_trace.empty())
        messages.push_back(
            {format("the log replaces all the requests in the trace, so those of {} are "
                    "not shown or tested. To see them, leave out the log.",
                    list_all(result.only_in_trace))});
    if (result.clock)
        messages.push_back({explain_clock(log, *result.clock)});
    if (result.comparison)
        messages.push_back({explain_comparison(*result.comparison), false});
    return messages;
}

} // namespace ts::request_logs
