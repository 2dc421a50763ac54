#include "capture/stacks/sample_merger.hpp"

#include <thread>
#include <utility>

namespace ts {
namespace {

static_assert(Stack::max_depth == TS_MAX_FRAMES);

constexpr std::size_t max_held_events = 500'000;

} // namespace

void SampleMerger::add(RecordBytes record) {
    const auto sample = decode<ts_sample_record>(record);
    const ts_task_record& task = sample.task;
    auto groups = sources_.groups_of(task.header.cgroup_id);
    if (groups && groups->empty())
        return;
    Pending pending{time_of(task.header),
                    task.header.cgroup_id,
                    std::move(groups).value_or(std::vector<GroupId>()),
                    std::make_shared<Thread>(
                        Thread{task.pid, task.tid, Time(to_duration(task.start_time)),
                               std::string(task.comm, strnlen(task.comm, sizeof(task.comm)))}),
                    {},
                    {}};
    const std::span addresses(sample.addresses);
    // A return address is the instruction after the call, which can be in the next function.
    for (std::size_t i = 0; i < sample.kernel_frames; ++i) {
        const auto& frame = sources_.kernel.frame_at(addresses[i] - (i > 0 ? 1 : 0));
        if (i == 0 || !frame->function.empty() || frame != pending.stack.frames.back())
            pending.stack.frames.push_back(frame);
    }
    if (const auto user = addresses.subspan(sample.kernel_frames, sample.user_frames);
        !user.empty())
        pending.job = sources_.name({{task.pid, sample.start_stack, sample.end_code},
                                     task.tid,
                                     task.header.cgroup_id,
                                     {user.begin(), user.end()}});
    const auto place = std::ranges::upper_bound(ahead_, pending.time, {}, &Pending::time);
    ahead_.insert(place, std::move(pending));
}

void SampleMerger::hold_samples_before(Time time) {
    for (; !ahead_.empty() && ahead_.front().time < time; ahead_.pop_front()) {
        Pending& sample = ahead_.front();
        // The cgroup may have been too new to be known before, and it may be gone by now.
        if (auto groups = sources_.groups_of(sample.member))
            sample.groups = std::move(*groups);
        if (time_ && !sample.groups.empty()) {
            sample.time = std::max(sample.time, *time_);
            held_.emplace_back(std::make_unique<Pending>(std::move(sample)));
        } else if (sample.job) {
            sample.job->is_cancelled = true;
        }
    }
}

void SampleMerger::accept(const Event& event) {
    hold_samples_before(event.time);
    if (lost_ > 0 && time_)
        held_.emplace_back(Event{event.time, 0, event::LostSamples{std::exchange(lost_, 0)}});
    time_ = event.time;
    if (held_.empty())
        return sink_.accept(event);
    held_.emplace_back(event);
    for (release(); std::holds_alternative<event::End>(event.what) && !held_.empty(); release())
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

void SampleMerger::release() {
    for (; !held_.empty(); held_.pop_front()) {
        if (const auto* event = std::get_if<Event>(&held_.front())) {
            sink_.accept(*event);
            continue;
        }
        Pending& sample = *std::get<std::unique_ptr<Pending>>(held_.front());
        if (sample.job && !sample.job->is_done && held_.size() < max_held_events &&
            symbols::Clock::now() - sample.job->received < max_wait)
            return;
        send(sample);
    }
}

void SampleMerger::send(Pending& sample) {
    auto stack = std::make_shared<Stack>(std::move(sample.stack));
    if (sample.job && sample.job->is_done) {
        const Stack& user = sample.job->stack;
        stack->frames.insert(stack->frames.end(), user.frames.begin(), user.frames.end());
        stack->language = user.language;
    } else if (sample.job) {
        sample.job->is_cancelled = true;
        stack->frames.push_back(symbols::unnamed_frame(FrameKind::too_slow));
    }
    for (const GroupId group : sample.groups)
        sink_.accept({sample.time, group, event::Sample{sample.thread, stack}});
}

} // namespace ts
