#include "output/common/request_wording.hpp"

#include "analysis/requests/tail.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace ts {
namespace {

std::string p50_and_p99(const Percentiles& values) {
    return format("p50 {}, p99 {}", format_duration(values.time_at(50)),
                  format_duration(values.time_at(99)));
}

std::string share_of(std::uint64_t part, std::uint64_t whole) {
    return format_percent(static_cast<double>(part) / static_cast<double>(whole));
}

std::string headline_of(const Tail& tail, const GroupSummary& group) {
    const std::string name = printable(group.info.identity.name);
    const bool has_other_limit = group.stats.attribution.total.other_limit_wait > Duration();
    switch (tail.cause) {
    case TailCause::limit:
        return format("The CPU limit of {} is the cause of its slowest requests.", name);
    case TailCause::partly_limit:
        return format("The CPU limit of {} is only one cause of its slowest requests.", name);
    case TailCause::not_limit:
        if (has_other_limit)
            return format(
                "The limit of {} itself is not the cause of its slowest requests, but the "
                "limit of a parent or child cgroup may be.",
                name);
        if (!group.info.limit.quota)
            return format(
                "{} has no CPU limit, so a limit is not the cause of its slowest requests.", name);
        return format("The CPU limit of {} is not the cause of its slowest requests.", name);
    case TailCause::hidden:
        return format("The requests of {} may have been much slower than their log says.", name);
    case TailCause::unclear:
        break;
    }
    return format("It is not clear whether the CPU limit of {} causes its slowest requests.", name);
}

Severity severity_of(TailCause cause) {
    switch (cause) {
    case TailCause::limit:
    case TailCause::partly_limit:
        return Severity::trouble;
    case TailCause::not_limit:
        return Severity::fine;
    case TailCause::unclear:
    case TailCause::hidden:
        break;
    }
    return Severity::unknown;
}

std::string affected_sentence(const RequestStats& requests) {
    const std::uint64_t count = requests.latency.count();
    const std::uint64_t affected = requests.affected.count();
    if (affected == 0)
        return format("Of {}, none met a stall. The latency was {}.",
                      format_count(count, "request"), p50_and_p99(requests.latency));
    return format(
        "{} of {} ({}) met a stall or its backlog, and took {}.{}", affected,
        format_count(count, "request"), share_of(affected, count), p50_and_p99(requests.affected),
        affected < count ? format(" The others took {}.", p50_and_p99(requests.others)) : "");
}

std::string tail_sentence(const Tail& tail) {
    return format("The slowest 1% ({}) spent {} of {} time in stalls. By chance alone, that would "
                  "be {}.",
                  format_count(tail.count, "request"), format_percent(tail.stalled_share),
                  tail.count == 1 ? "its" : "their", format_percent(tail.chance_share));
}

std::string reason_sentence(const Tail& tail, const RequestStats& requests) {
    using enum Tail::Reason;
    switch (tail.reason) {
    case too_few_requests:
        return "That is too few requests to judge. Trace it for longer.";
    case log_disagrees:
        return "The times in the log do not fit the times at which the group was frozen, so do not "
               "rely on which requests met a stall. The log's clock may be wrong (see "
               "--log-offset), "
               "or the log may include other replicas.";
    case server_hides_wait:
        return format("A server starts its clock only when it reads a request, so its log leaves "
                      "out the wait in the socket during a stall. The true p99 is between {} and "
                      "about {}, and the slowest request may have taken {}. To measure it, use a "
                      "client's log, or use --requests with no log.",
                      format_duration(requests.latency.time_at(99)),
                      format_duration(tail.max_p99.value_or(Duration())),
                      format_duration(requests.latency_with_hidden_wait.time_at(100)));
    case incomplete_trace:
        return "The stalls that were seen do not explain them, but the trace is incomplete.";
    case little_delay:
        return requests.affected.count() == 0
                   ? ""
                   : format("Even with their backlogs, stalls explain at most {:.0f}% of a typical "
                            "one.",
                            std::max(1.0, std::ceil(100 * tail.max_delay_share)));
    case others_as_slow:
        return "The slowest of the requests that met no stall are almost as slow.";
    case waited_in_socket:
        return format("On average, they spent {} of their time unread in a socket.",
                      format_percent(tail.unread_share));
    case always_in_episode:
        return "The group had a stall or a backlog nearly all the time, so there is little to "
               "compare with. If these requests need CPU time, the limit is the cause.";
    case compared_with_chance:
        break;
    }
    return tail.cause == TailCause::not_limit
               ? "They met stalls about as often as any long request would."
           : tail.cause == TailCause::partly_limit
               ? "They would probably still be slow without the limit."
               : "";
}

RequestAnswer overlapping_answer(const GroupSummary& group) {
    const RequestStats& requests = group.stats.requests;
    return {
        Severity::unknown,
        format("The latency of {} is unknown, because its requests overlap on a connection.",
               printable(group.info.identity.name)),
        {"With HTTP/2, gRPC, pipelining or streaming, a reply cannot be matched to its request. "
         "To get the latency, read a trace with --request-log FILE.",
         format("Data arrived {} times on those connections, and {} of the arrivals ({}) met a "
                "stall or its backlog. Data waited unread for {}.",
                requests.unpaired, requests.unpaired_affected,
                share_of(requests.unpaired_affected, requests.unpaired),
                p50_and_p99(requests.unread))}};
}

} // namespace

std::optional<RequestAnswer> request_answer(const GroupSummary& group, bool complete) {
    const RequestStats& requests = group.stats.requests;
    const std::optional<Tail> tail = tail_of(group, complete);
    if (!tail)
        return requests.unpaired > 0 ? std::optional(overlapping_answer(group)) : std::nullopt;

    RequestAnswer answer{
        severity_of(tail->cause), headline_of(*tail, group), {affected_sentence(requests)}};
    std::vector<std::string> sentences;
    if (requests.affected.count() > 0 && tail->reason != Tail::Reason::too_few_requests &&
        tail->reason != Tail::Reason::server_hides_wait &&
        tail->reason != Tail::Reason::log_disagrees)
        sentences.push_back(tail_sentence(*tail));
    if (std::string reason = reason_sentence(*tail, requests); !reason.empty())
        sentences.push_back(std::move(reason));
    if (!sentences.empty())
        answer.evidence.push_back(join(sentences, " "));
    if (requests.unpaired > 0)
        answer.evidence.push_back(
            format("These figures leave out {} that may overlap with other requests on the same "
                   "connection.",
                   format_count(requests.unpaired, "arrival")));
    return answer;
}

std::string latency_change_sentence(const GroupPair& pair) {
    const GroupSummary& before = pair.before->merged;
    const GroupSummary& after = pair.after->merged;
    const std::optional<Trend> change = latency_change(pair);
    if (!change) {
        if (stall_change(pair) != Trend::better)
            return {};
        if (before.stats.requests.unpaired + after.stats.requests.unpaired > 0)
            return "It stalls less, but its requests overlap on a connection, so their latency is "
                   "unknown. The waiting may only have moved inside the process. To compare "
                   "latency, "
                   "give --request-log and --against-request-log.";
        const bool has_before = before.stats.requests.has_latency();
        return format(
            "It stalls less, but {}, so this does not show that it is faster. With fewer "
            "threads, for example, the waiting may only have moved inside the process. To "
            "compare latency, record with --requests, or give --request-log and "
            "--against-request-log.",
            has_before || after.stats.requests.has_latency()
                ? format("only the {} trace has request latency", has_before ? "earlier" : "later")
                : "neither trace has request latency");
    }
    const std::string old_p99 = format_duration(before.stats.requests.latency.time_at(99));
    const std::string new_p99 = format_duration(after.stats.requests.latency.time_at(99));
    std::string text =
        *change == Trend::same
            ? format("Latency is about the same: p99 was {}, and is now {}.", old_p99, new_p99)
        : *change == Trend::better
            ? format("Latency is better: p99 fell from {} to {}.", old_p99, new_p99)
            : format("Latency is WORSE: p99 rose from {} to {}.", old_p99, new_p99);
    if (*change != Trend::better && stall_change(pair) == Trend::better)
        text += " It stalls less, so its requests wait for something else, such as a free thread "
                "inside the process.";
    const auto hides_wait = [](const GroupSummary& group) {
        const std::optional<Tail> tail = tail_of(group, true);
        return tail && tail->max_p99;
    };
    if (hides_wait(before) || hides_wait(after))
        text += " But a server's own log leaves out the wait in the socket during a stall, so do "
                "not rely on this.";
    else if (before.stats.requests.source != after.stats.requests.source)
        text += " One side was timed at the sockets and the other comes from a log, which can "
                "explain a small difference.";
    return text;
}

} // namespace ts
