#include "serve/flight/recorder.hpp"

#include "analysis/summary/comparison.hpp"
#include "base/format.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

#include <thread>

namespace ts {
namespace {

using namespace std::chrono_literals;

// The thread is detached, so that a disk that hangs cannot keep the process from exiting.
std::future<DumpResult> write_in_background(DumpBatch batch) {
    std::promise<DumpResult> promise;
    std::future<DumpResult> future = promise.get_future();
    const SignalBlocker blocked_signals;
    std::thread([batch = std::move(batch), promise = std::move(promise)]() mutable {
        promise.set_value(write_batch(std::exchange(batch, {})));
    }).detach();
    return future;
}

} // namespace

FlightRecorder::FlightRecorder(FlightOptions options, Log log)
    : options_(std::move(options)), log_(std::move(log)),
      writer_([this](trace::Chunk chunk) { store_chunk(std::move(chunk)); }) {}

void FlightRecorder::accept(const Event& event) {
    if (writer_.events() == 0)
        batch_ = write_in_background({options_.folder, options_.max_disk, {}, {}});
    now_ = event.time;
    writer_.accept(event);
}

void FlightRecorder::store_chunk(trace::Chunk chunk) {
    if (chunk.header.starts_with_snapshot) {
        segments_.push_back({chunk.header.first, {}});
        std::erase_if(cool_down_until_, [&](const auto& one) { return one.second <= now_; });
    }
    chunk.bytes.shrink_to_fit();
    const std::uint64_t bytes = sizeof(chunk) + chunk.bytes.size();
    segments_.back().bytes += bytes;
    stats_.history_bytes += bytes;
    segments_.back().chunks.push_back(std::make_shared<trace::Chunk>(std::move(chunk)));
}

bool FlightRecorder::wants_snapshot() const {
    // Snapshots are at least a second apart, so that they do not fill the history.
    return !segments_.empty() && segments_.back().bytes > options_.max_memory / 4 &&
           now_ - segments_.back().start >= 1s;
}

void FlightRecorder::check_triggers(const GroupInfo& group, Trigger::On kind, Time start,
                                    Time end) {
    if (std::ranges::none_of(options_.triggers, [&](const Trigger& trigger) {
            return trigger.on == kind && end - start >= trigger.min_length;
        }))
        return;
    // The cool-down is per workload, so a job that starts a new pod every minute shares one.
    std::string workload = workload_or_name(group.identity);
    Time& cool_down_end = cool_down_until_[workload];
    if (end < cool_down_end) {
        ++stats_.suppressed;
        return;
    }
    cool_down_end = end + std::max(options_.cool_down, options_.after);
    add(NamedCgroup{group.id, group.identity}, std::move(workload),
        format("a {} of {} in {}", name_of(kind), format_duration(end - start),
               printable(group.identity.name)),
        start);
}

void FlightRecorder::write_all_groups() {
    if (std::ranges::all_of(pending_, [](const auto& one) { return !!one.second.scope.group; }))
        add(std::nullopt, "all", "SIGUSR1", now_);
}

void FlightRecorder::add(std::optional<NamedCgroup> group, std::string workload, std::string cause,
                         Time trigger_time) {
    if (segments_.empty())
        return;
    Time from = segments_.front().start;
    for (const Segment& segment : segments_) {
        if (segment.start <= trigger_time - options_.keep)
            from = segment.start;
    }
    pending_.emplace_back(now_ + options_.after, DumpJob{{std::move(group), from},
                                                         std::move(workload),
                                                         std::move(cause),
                                                         std::max(trigger_time, from)});
}

void FlightRecorder::start_batch(Time due_by) {
    if (batch_.valid() || pending_.empty() || pending_.front().first > due_by)
        return;
    writer_.flush();
    DumpBatch batch{options_.folder, options_.max_disk, {}, {}};
    for (; !pending_.empty() && pending_.front().first <= due_by; pending_.pop_front())
        batch.jobs.push_back(std::move(pending_.front().second));
    for (const Segment& segment : segments_)
        std::ranges::copy(segment.chunks, std::back_inserter(batch.history));
    batch_ = write_in_background(std::move(batch));
}

void FlightRecorder::collect(Duration timeout) {
    if (!batch_.valid() || batch_.wait_for(timeout) != std::future_status::ready)
        return;
    const DumpResult result = batch_.get();
    std::ranges::for_each(result.log, log_);
    stats_.written += result.written;
    stats_.failed += result.failed;
    stats_.deleted += result.deleted;
    stats_.disk_bytes = result.disk_bytes.value_or(stats_.disk_bytes);
}

// If a pending trace would lose its stall with the oldest segment, it is written now, without the
// seconds after the stall.
void FlightRecorder::drop_oldest() {
    const auto is_at_risk = [&](const auto& one) {
        return one.second.trigger_time < segments_[1].start;
    };
    if (const auto last = std::find_if(pending_.rbegin(), pending_.rend(), is_at_risk);
        last != pending_.rend())
        start_batch(last->first);
    if (const std::size_t lost = std::erase_if(pending_, is_at_risk); lost > 0) {
        log_(format("{} could not be written, because earlier writes to {} have not finished",
                    format_count(lost, "trace"), quote(options_.folder)));
        stats_.failed += lost;
    }
    stats_.history_bytes -= segments_.front().bytes;
    segments_.pop_front();
}

void FlightRecorder::poll() {
    collect({});
    start_batch(now_);
    // A stall is known only when it ends, or at the next check, which happens once a second.
    Time needed = now_ - options_.keep - 2s;
    for (const auto& [due, job] : pending_)
        needed = std::min(needed, job.scope.from);
    while (segments_.size() > 1 &&
           (segments_[1].start <= needed || stats_.history_bytes > options_.max_memory))
        drop_oldest();
}

bool FlightRecorder::finish(Duration timeout) {
    collect(timeout);
    if (batch_.valid())
        return false;
    start_batch(Time::max());
    collect(timeout);
    return !batch_.valid();
}

FlightStats FlightRecorder::stats() const {
    FlightStats stats = stats_;
    stats.history = segments_.empty() ? Duration() : now_ - segments_.front().start;
    return stats;
}

} // namespace ts
