#include "request_logs/join/joiner.hpp"

#include "base/format.hpp"
#include "base/wall_time.hpp"
#include "request_logs/join/explain.hpp"

#include <algorithm>

namespace ts::request_logs {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_freezes_in_group = 500;
constexpr std::size_t max_groups_for_clock = 3;
constexpr std::size_t max_trace_pods = 100;

} // namespace

Joiner::Joiner(const RequestLog& log, bool has_selectors)
    : log_(log), has_selectors_(has_selectors), matcher_(log.origins, has_selectors) {
    result_.origins.resize(log.origins.size());
}

void Joiner::accept(const Event& event) {
    if (cursor_)
        send_requests_until(event.time);
    time_ = event.time;
    matcher_.update(event);

    if (const auto* snapshot = std::get_if<event::Snapshot>(&event.what))
        return on_snapshot(event, *snapshot);
    if (const auto* request = std::get_if<event::Request>(&event.what))
        return count_measured(event, *request);
    if (const auto* loss = std::get_if<event::Loss>(&event.what);
        loss != nullptr && loss->lost.requests > 0) {
        // The requests that the probes lost are not missing from the log.
        event::Loss rest = *loss;
        rest.lost.requests = 0;
        if (rest != event::Loss{})
            sink_->accept({event.time, event.group, rest});
        return;
    }
    if (const auto* end = std::get_if<event::End>(&event.what)) {
        result_.clock = check_clocks();
        return sink_->accept(
            {event.time, 0, event::End{end->command, end->truncated, result_.clock.has_value()}});
    }
    if (const auto* clock = std::get_if<event::Clock>(&event.what)) {
        unix_offset_ = clock->unix_offset;
    } else if (std::holds_alternative<event::Begin>(event.what)) {
        leading_in_ = false;
        result_.times.assign(1, {to_wall_time(event.time, unix_offset_), {}});
    }
    sink_->accept(event);
}

void Joiner::on_snapshot(const Event& event, const event::Snapshot& snapshot) {
    unix_offset_ = snapshot.contents->unix_offset;
    if (!cursor_) {
        const WallTime start = to_wall_time(event.time, unix_offset_);
        cursor_.emplace(log_.records, start);
        leading_in_ = snapshot.lead_in;
        result_.times.assign(1, {start, {}});
    }
    for (const GroupState& group : snapshot.contents->groups) {
        if (const std::string_view pod = group.identity.label("pod");
            !pod.empty() && result_.trace_pods.size() < max_trace_pods)
            result_.trace_pods.emplace(pod);
    }
    auto contents = std::make_shared<event::Snapshot::Contents>(*snapshot.contents);
    contents->host.requests = RequestSource::log;
    sink_->accept(
        {event.time, event.group, event::Snapshot{std::move(contents), snapshot.lead_in}});
}

void Joiner::send_requests_until(Time time) {
    const WallTime until = to_wall_time(time, unix_offset_);
    for (; cursor_ && cursor_->current() != nullptr && cursor_->current()->end <= until;
         cursor_->advance()) {
        const Record& record = *cursor_->current();
        // When the wall clock is set forward, some requests belong before the previous event.
        const Time end(record.end.time_since_epoch() - unix_offset_);
        if (log_.origins[record.origin].used)
            send(record, std::max(end, time_), std::max(time_ - end, Duration()));
    }
}

void Joiner::send(const Record& record, Time time, Duration age) {
    const auto origin = static_cast<OriginId>(record.origin);
    const Match& match = matcher_.match(origin);
    if (!match.by_name)
        check_unnamed(match);
    Event event{time, 0,
                event::Request{.age = age,
                               .latency = record.latency,
                               .timed_by_server = log_.origins[origin].side == Side::server}};
    for (const GroupId id : match.groups) {
        event.group = id;
        sink_->accept(event);
    }
    if (leading_in_)
        return;

    OriginJoin& counts = result_.origins[origin];
    ++counts.during_trace;
    result_.had_groups |= !matcher_.groups().empty();
    if (match.groups.empty())
        return;
    ++counts.joined;
    counts.by_selection |= !match.by_name;
    for (const GroupId id : match.groups) {
        GroupJoin& group = group_join(id);
        group.served[origin] = true;
        group.origin = &log_.origins[origin];
        group.shares_requests |= match.innermost > 1;
        group.logged.add(static_cast<std::uint64_t>(record.latency.count()));
    }
    result_.most_unrelated = std::max(result_.most_unrelated, match.unrelated);
}

void Joiner::check_unnamed(const Match& match) {
    if (has_selectors_ || match.unrelated <= 1)
        return;
    std::vector<std::string> names;
    for (const GroupId id : match.groups)
        names.push_back(matcher_.groups().at(id).name);
    throw AmbiguousGroup(
        ExitStatus::usage,
        format("the requests in {} do not name a group of the trace, and the trace has {} groups "
               "that could have served them",
               log_.name, match.unrelated),
        format("Select the one that did with --pod, --container, --unit or --cgroup. The groups "
               "are {}.",
               list_some(names)));
}

// The two sources are compared only over the time that the log covers.
void Joiner::count_measured(const Event& event, const event::Request& request) {
    constexpr Duration tolerance = 5ms;
    const WallTime end = to_wall_time(event.time - request.age, unix_offset_);
    if (!leading_in_ && request.kind == RequestKind::answered &&
        end >= log_.first_end - tolerance && end <= log_.last_end + tolerance)
        group_join(event.group).measured.add(static_cast<std::uint64_t>(request.latency.count()));
}

Joiner::GroupJoin& Joiner::group_join(GroupId id) {
    const auto [found, is_new] = groups_.try_emplace(id);
    if (is_new) {
        found->second.served.resize(log_.origins.size());
        if (const auto group = matcher_.groups().find(id); group != matcher_.groups().end())
            found->second.name = group->second.name;
    }
    return found->second;
}

void Joiner::on_freeze(const GroupInfo& group, const Freeze& freeze) {
    const auto found = groups_.find(group.id);
    if (found == groups_.end() || freeze.truncated || freeze.end - freeze.start < min_useful_freeze)
        return;
    if (std::vector<WallInterval>& freezes = found->second.freezes;
        freezes.size() < max_freezes_in_group)
        freezes.push_back(
            {to_wall_time(freeze.start, unix_offset_), to_wall_time(freeze.end, unix_offset_)});
}

std::optional<ClockFinding> Joiner::check_clocks() const {
    std::vector<const GroupJoin*> frozen;
    for (const auto& [id, group] : groups_) {
        if (!group.freezes.empty() && group.origin != nullptr)
            frozen.push_back(&group);
    }
    std::ranges::stable_sort(frozen, std::greater(),
                             [](const GroupJoin* group) { return group->freezes.size(); });
    frozen.resize(std::min(frozen.size(), max_groups_for_clock));
    for (const GroupJoin* group : frozen) {
        const auto mismatch = check_clock(
            {log_.records, group->served, group->origin->side == Side::server}, group->freezes);
        // One container of a pod can send replies while another one is frozen.
        if (mismatch && (mismatch->shift || !group->shares_requests))
            return ClockFinding{group->name, *mismatch};
    }
    return std::nullopt;
}

// Compares the group that has the most requests. A child comes after its parent, and wins a tie.
std::optional<Comparison> Joiner::compare() const {
    const GroupJoin* busiest = nullptr;
    for (const auto& [id, group] : groups_) {
        if (group.measured.count() > 0 && group.logged.count() > 0 &&
            (busiest == nullptr || group.logged.count() >= busiest->logged.count()))
            busiest = &group;
    }
    if (busiest == nullptr)
        return std::nullopt;
    const auto figures = [](const Percentiles& latencies) {
        return RequestFigures{latencies.count(), latencies.time_at(50), latencies.time_at(99)};
    };
    return Comparison{busiest->name, busiest->origin->format, busiest->origin->side,
                      figures(busiest->logged), figures(busiest->measured)};
}

JoinResult Joiner::result() const {
    JoinResult result = result_;
    for (WallInterval& trace : result.times)
        trace.end = to_wall_time(time_, unix_offset_);
    for (const auto& [id, group] : groups_) {
        if (group.measured.count() > 0 && group.logged.count() == 0)
            result.only_in_trace.insert(group.name);
    }
    result.comparison = compare();
    return result;
}

} // namespace ts::request_logs
