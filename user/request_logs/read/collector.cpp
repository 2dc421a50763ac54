#include "request_logs/read/collector.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/units.hpp"

#include <algorithm>

namespace ts::request_logs {
namespace {

using namespace std::chrono_literals;

constexpr Duration max_latency = 24h;
// After this many requests, coarse times are no coincidence, and the rest need not be read.
constexpr std::uint64_t enough_to_refuse = 10'000;
constexpr std::uint64_t enough_to_warn = 50;

} // namespace

Collector::Collector(LogFormat kind, std::string_view hint, const Lines& lines, std::string name,
                     RequestLog& log, OriginTable& origins)
    : format_(kind), hint_(hint), lines_(lines), name_(std::move(name)), log_(log),
      origins_(origins) {}

bool Collector::is_blank_or_comment(std::string_view line) {
    const auto first =
        std::ranges::find_if(line, [](char letter) { return letter != ' ' && letter != '\t'; });
    return first == line.end() || *first == '#';
}

void Collector::add(const Timing& timing, Side side, const NameViews& names) {
    const std::optional<LoggedTime>& logged = timing.start ? timing.start : timing.end;
    if (!logged)
        return skip("has no valid Unix time or RFC 3339 time");
    Duration latency{};
    if (timing.latency)
        latency = *timing.latency;
    else if (timing.start && timing.end)
        latency = timing.end->time - timing.start->time;
    else
        return skip("has no valid duration");
    if (latency < 0s)
        return skip("ends before it starts");
    if (latency > max_latency)
        return skip("has a duration of more than a day");

    const auto id = origins_.find_or_add(format_, side, names);
    if (!id)
        refuse(format("names more than {} different pods, hosts and services, which is the maximum",
                      max_origins),
               "Keep only the requests of the workload that was traced.");
    const WallTime end = logged->time + (timing.start ? latency : 0s) + log_.offset;
    log_.records.add({end, latency, *id});
    Origin& origin = log_.origins[*id];
    ++origin.requests;
    origin.first_end = std::min(origin.first_end, end);
    origin.last_end = std::max(origin.last_end, end);

    lacks_zone_ |= !logged->has_zone;
    while (precision_ > 1ms && logged->time.time_since_epoch() % precision_ != 0s)
        precision_ /= 10;
    if (++requests_ == enough_to_refuse)
        refuse_whole_seconds();
}

void Collector::skip(std::string_view problem, std::optional<std::uint64_t> line) {
    if (skipped_++ == 0)
        first_skipped_ = format("{} {} {}", holds_spans(format_) ? "the entry on line" : "line",
                                line.value_or(lines_.number()), problem);
}

void Collector::leave_out(std::string_view noun) {
    ++left_out_;
    left_out_noun_ = noun;
}

void Collector::refuse(const std::string& problem, std::string_view hint) const {
    throw Error(ExitStatus::failed, format("{} {}", name_, problem),
                std::string(hint.empty() ? hint_ : hint));
}

void Collector::refuse_whole_seconds() const {
    if (precision_ == 1s)
        refuse("gives its times in whole seconds, which is too coarse to tell whether a request "
               "met a stall",
               format("{} If a spreadsheet has saved the file, it may have rounded the times, so "
                      "use the original file.",
                      hint_));
}

void Collector::finish(GzipDamage damage) {
    if (damage == GzipDamage::corrupt)
        refuse("is damaged: its gzip data is not valid", "Copy the file again.");
    if (requests_ == 0) {
        if (damage == GzipDamage::truncated)
            refuse("is truncated before its first request", "Copy the file again.");
        if (skipped_ > 0)
            refuse(format("looks like {}, but has no request that can be read: {}",
                          describe(format_), first_skipped_));
        refuse(format("looks like {}, but has no request{}", describe(format_),
                      left_out_ > 0 ? ", only " + format_count(left_out_, left_out_noun_) : ""));
    }
    refuse_whole_seconds();

    std::vector<Message>& messages = log_.messages;
    messages.push_back(
        {format("Read {} from {} ({}){}.", format_count(requests_, "request"), name_,
                describe(format_),
                left_out_ > 0 ? ", and left out " + format_count(left_out_, left_out_noun_) : ""),
         false});
    if (skipped_ > 0)
        messages.push_back({format(
            "skipped {} of {}{} {}", format_count(skipped_, holds_spans(format_) ? "part" : "line"),
            name_, skipped_ == 1 ? ":" : ". The first reason is that", first_skipped_)});
    if (damage == GzipDamage::truncated)
        messages.push_back({format("{} is truncated: the requests from line {} on are missing",
                                   name_, lines_.number())});
    if (precision_ > 1ms && requests_ >= enough_to_warn)
        messages.push_back({format("every time in {} is a multiple of {}. If the times were "
                                   "rounded, some requests are matched with the wrong stalls.",
                                   name_, format_duration(precision_))});
    if (lacks_zone_ && log_.offset == 0s)
        messages.push_back(
            {format("the times in {} have no time zone, so they were read as UTC. "
                    "For another zone, give a log offset, such as -1h for UTC+01:00.",
                    name_)});
}

} // namespace ts::request_logs
