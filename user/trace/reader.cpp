#include "trace/reader.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"

#include <utility>

namespace ts::trace {
namespace {

// This is the stored size of ten seconds of a very busy node.
constexpr std::size_t max_bytes_ahead = 16U << 20U;
constexpr unsigned max_warnings = 10;

// Collects what later chunks show about the groups that appeared during a gap.
struct NextSnapshotFinder : EventSink {
    std::shared_ptr<const event::Snapshot::Contents> snapshot;
    std::unordered_set<GroupId> appear_later;

    void accept(const Event& event) override {
        if (snapshot)
            return;
        if (const auto* found = std::get_if<event::Snapshot>(&event.what))
            snapshot = found->contents;
        else if (std::holds_alternative<event::Appeared>(event.what))
            appear_later.insert(event.group);
    }
};

} // namespace

Reader::Reader(Input input, Warn warn) : scanner_(std::move(input)), warn_(std::move(warn)) {
    if (!read_ahead())
        throw Error(ExitStatus::failed,
                    scanner_.input().name() + " is truncated or damaged, and has no valid chunk",
                    "If it was copied, compare its size with the size of the original.");
    first_ = ahead_.front().header;
    time_ = first_.first;
}

bool Reader::read_ahead() {
    auto chunk = bytes_ahead_ < max_bytes_ahead ? scanner_.next() : std::nullopt;
    if (!chunk)
        return false;
    // A recording starts with a file header, which is not a chunk, and then counts from 0.
    if (std::exchange(has_chunk_, true) && chunk->header.events_before == 0 &&
        chunk->damaged_bytes_before >= file_header_bytes)
        refuse_second_trace();
    bytes_ahead_ += sizeof(*chunk) + chunk->bytes.size();
    ahead_.push_back(std::move(*chunk));
    return true;
}

ScannedChunk Reader::take_chunk() {
    ScannedChunk chunk = std::move(ahead_.front());
    ahead_.pop_front();
    bytes_ahead_ -= sizeof(chunk) + chunk.bytes.size();
    return chunk;
}

void Reader::skip_while(const std::function<bool(const ChunkHeader&)>& is_early) {
    while (read_ahead() && is_early(ahead_.back().header)) {
        // A chunk that is out of order must be reported.
        if (ahead_.back().header.events_before <= ahead_[ahead_.size() - 2].header.events_before)
            return;
        if (!ahead_.back().header.starts_with_snapshot)
            continue;
        while (ahead_.size() > 1)
            take_chunk();
        ahead_.front().damaged_bytes_before = 0;
        next_event_ = ahead_.front().header.events_before;
    }
}

bool Reader::replay_chunk(EventSink& sink) {
    sink_ = &sink;
    if (ahead_.empty() && !read_ahead()) {
        end_truncated_trace();
        return false;
    }
    // The chunks were reordered or repeated when the file was copied.
    if (ahead_.front().header.first < time_ || ahead_.front().header.events_before < next_event_) {
        take_chunk();
        warn_about(format("has a chunk out of order after {}, so that chunk is skipped",
                          format_time(time_)));
        return true;
    }
    unix_offset_ = ahead_.front().header.unix_offset;
    handle_gap(ahead_.front());

    const ScannedChunk chunk = take_chunk();
    const ChunkHeader& header = chunk.header;
    const auto events_before_damage =
        unpack(chunk, raw_) ? decode(header, raw_, frames_, *this) : 0;
    time_ = header.last;
    next_event_ = header.events_before + header.events;
    if (events_before_damage && !end_) {
        const std::uint32_t lost =
            header.events > *events_before_damage ? header.events - *events_before_damage : 1;
        warn_about(
            format("has a record that is malformed or too large before {}, so {} could not be read",
                   format_time(time_), format_count(lost, "event")));
        report_loss(lost);
    }
    if (end_)
        end_whole_trace(*end_);
    return !end_;
}

void Reader::skip_rest() {
    while (!ahead_.empty() || read_ahead())
        take_chunk();
    if (scanner_.skipped_foreign_data())
        refuse_second_trace();
}

// Text can follow a trace, as when `kubectl run` says that it has deleted its pod.
void Reader::end_whole_trace(Event end) {
    if (!ahead_.empty() || read_ahead() || scanner_.skipped_foreign_data())
        refuse_second_trace();
    if (scanner_.damaged_bytes() > 0)
        warn_about("has more data after the end of the trace, and that data is ignored");
    if (input().damage() == GzipDamage::corrupt) {
        warn_about("has data that cannot be decompressed after the end of the trace, and that data "
                   "may be a further trace");
        std::get<event::End>(end.what).truncated = true;
    }
    sink_->accept(end);
}

void Reader::refuse_second_trace() const {
    throw Error(ExitStatus::failed,
                input().name() + " holds more than one trace, or a trace and another file",
                "Do not join traces with cat or tar. Give each file to report, or give their "
                "folder.");
}

void Reader::handle_gap(const ScannedChunk& chunk) {
    const ChunkHeader& header = chunk.header;
    const std::uint64_t missing = header.events_before - next_event_;
    const std::string damage =
        format("has {} of damaged data", format_bytes(chunk.damaged_bytes_before));
    if (missing == 0 && chunk.damaged_bytes_before > 0)
        warn_about(damage + ", which held no events");
    if (missing > 0) {
        const std::string when =
            started_ ? format("between {} and {}", format_time(time_), format_time(header.first))
                     : "before " + format_time(header.first);
        warn_about(format("{}: the trace is missing {} {}",
                          chunk.damaged_bytes_before > 0 ? damage
                                                         : "has a gap, which a slow disk can cause",
                          format_count(missing, "event"), when));
        report_loss(missing);
    }
    if ((missing > 0 || !started_) && !header.starts_with_snapshot)
        recover_unknown_groups();
}

void Reader::report_loss(std::uint64_t events) {
    if (started_)
        sink_->accept({time_, 0, event::Loss{{.unstored = events}, true}});
    else
        lost_before_start_ += events;
}

// Takes the groups that appeared during a gap from the next snapshot, so that their events before
// that snapshot still count. If the gap is at the start of the trace, this applies to all groups.
void Reader::recover_unknown_groups() {
    std::size_t count = 0;
    while (count < ahead_.size() || read_ahead()) {
        if (ahead_[count++].header.starts_with_snapshot)
            break;
    }
    NextSnapshotFinder finder;
    FrameTable later_frames;
    if (ahead_[count - 1].header.starts_with_snapshot) {
        for (std::size_t i = 0; i < count; ++i) {
            if (unpack(ahead_[i], raw_))
                decode(ahead_[i].header, raw_, later_frames, finder);
        }
    }
    if (!finder.snapshot)
        return;

    const Time time = ahead_.front().header.first;
    if (!started_)
        accept(
            {time, 0,
             event::Snapshot{std::make_shared<event::Snapshot::Contents>(event::Snapshot::Contents{
                 finder.snapshot->host, unix_offset_, {}, finder.snapshot->others})}});
    for (const GroupState& later : finder.snapshot->groups) {
        if (groups_.contains(later.id) || finder.appear_later.contains(later.id))
            continue;
        // The timer is marked as active, so that the group's first period counts as truncated.
        const GroupState state{later.id, later.identity, later.limit, {}, true, 0, 0, {}};
        accept({time, state.id, event::Appeared{std::make_shared<GroupState>(state)}});
    }
}

void Reader::accept(const Event& event) {
    if (const auto* snapshot = std::get_if<event::Snapshot>(&event.what); snapshot && !end_) {
        groups_.clear();
        for (const GroupState& state : snapshot->contents->groups)
            groups_.insert(state.id);
        sink_->accept(event);
        if (!std::exchange(started_, true) && lost_before_start_ > 0)
            sink_->accept({event.time, 0, event::Loss{{.unstored = lost_before_start_}}});
        return;
    }
    if (!started_ || end_)
        return;
    if (const auto* appeared = std::get_if<event::Appeared>(&event.what)) {
        if (groups_.size() >= max_groups || appeared->state->id != event.group)
            return sink_->accept({event.time, 0, event::Loss{{.groups = 1}}});
        groups_.insert(event.group);
    } else if (std::holds_alternative<event::Removed>(event.what)) {
        groups_.erase(event.group);
    }
    if (std::holds_alternative<event::End>(event.what))
        end_ = event;
    else
        sink_->accept(event);
}

void Reader::end_truncated_trace() {
    if (!started_)
        throw Error(ExitStatus::failed,
                    input().name() + " has no valid snapshot, so all names and limits are unknown");
    const std::uint64_t damaged = scanner_.damaged_bytes();
    warn_(format("{} {}: everything after {} is missing", input().name(),
                 damaged > 0
                     ? format("ends with {} of a truncated or damaged chunk", format_bytes(damaged))
                     : "is truncated, perhaps because its recorder was killed or is still running",
                 format_time(time_)));
    sink_->accept({time_, 0, event::End{.truncated = true}});
}

void Reader::warn_about(const std::string& problem) {
    if (++warnings_ <= max_warnings)
        warn_(format("{} {}", input().name(), problem));
    else if (warnings_ == max_warnings + 1)
        warn_(input().name() + " has more damaged parts, which are counted but not listed");
}

std::string Reader::format_time(Time time) const {
    return format_time_of_day(to_wall_time(time, unix_offset_), 3);
}

} // namespace ts::trace
