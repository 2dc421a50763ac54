#include "analysis/detect/stalls.hpp"

#include "base/per_cpu.hpp"

#include <utility>

namespace ts {

// A group's counts are exact only while its own limit throttles a thread.
const event::Runnable& StallFinder::counts() const {
    for (LimitIndex limit_index = 0; limit_index < max_merged_limits; ++limit_index) {
        if (is_stalled_by(limit_index))
            return runnable_[limit_index];
    }
    return runnable_[0];
}

void StallFinder::set_runnable(Time time, const event::Runnable& runnable, LimitIndex limit_index) {
    runnable_[limit_index] = runnable;
    update_freeze(time, false);
}

bool StallFinder::set_waiting(Time time, const event::Waiting& waiting, bool began_earlier,
                              LimitIndex limit_index) {
    CpuState& cpu = on_cpu(cpus_, waiting.cpu);
    const bool waits = waiting.threads > 0;
    const auto bit = static_cast<std::uint8_t>(1U << limit_index);
    if (((cpu.stalled_by & bit) != 0) == waits)
        return false;
    cpu.stalled_by ^= bit;
    if (!waits) {
        --cpus_stalled_[limit_index];
        if (cpu.stalled_by == 0 && --cpus_waiting_ == 0)
            end_stall(time);
        else
            update_freeze(time, false);
        return false;
    }
    ++cpus_stalled_[limit_index];
    if (cpu.stalled_by == bit && cpus_waiting_++ == 0) {
        stall_ = {.start = time, .end = time, .runnable = runnable(), .truncated = began_earlier};
        ++stall_number_;
        episodes_.begin_stall(time, began_earlier);
    }
    update_freeze(time, began_earlier);
    if (std::exchange(cpu.last_stall, stall_number_) != stall_number_)
        ++stall_->cpus;
    return true;
}

void StallFinder::copy_limit_state(Time time, LimitIndex limit_index, const StallFinder* other) {
    if (other != nullptr)
        runnable_[limit_index] = other->runnable_[0];
    const std::size_t other_cpus = other != nullptr ? other->cpus_.size() : 0;
    for (Cpu cpu = 0; cpu < std::max(cpus_.size(), other_cpus); ++cpu)
        set_waiting(time, {cpu, cpu < other_cpus ? other->cpus_[cpu].stalled_by & 1U : 0}, true,
                    limit_index);
}

void StallFinder::split_stall(Time time) {
    StallFinder(*this).interrupt(time);
    restart_stall(time);
    if (stall_)
        episodes_.begin_stall(time, true);
}

void StallFinder::interrupt(Time time) {
    if (!stall_)
        return episodes_.interrupt(time);
    stall_->truncated = true;
    if (freeze_)
        freeze_->truncated = true;
    cpus_.clear();
    cpus_stalled_ = {};
    cpus_waiting_ = 0;
    end_stall(time);
    episodes_.interrupt(time);
}

void StallFinder::restart_stall(Time time) {
    if (!stall_)
        return;
    stall_ = {time, time, {}, cpus_waiting_, runnable(), true};
    ++stall_number_;
    for (CpuState& cpu : cpus_)
        cpu.last_stall = cpu.stalled_by != 0 ? stall_number_ : 0;
    if (freeze_)
        freeze_ = {time, time, true};
}

void StallFinder::report_open(Time now) const {
    if (!stall_ || group_.merged_into != 0)
        return;
    Stall stall = *stall_;
    std::optional<Freeze> freeze = freeze_;
    stall.end = now;
    if (freeze) {
        freeze->end = now;
        stall.frozen += now - freeze->start;
    }
    listener_->on_open_stall(group_, stall, freeze);
}

void StallFinder::update_freeze(Time time, bool began_earlier) {
    const bool frozen = cpus_waiting_ > 0 && counts().running == 0;
    if (frozen && !freeze_) {
        freeze_ = {.start = time, .end = time, .truncated = began_earlier};
    } else if (!frozen && freeze_) {
        // Events with the same time come one by one, so they can produce a freeze of zero length.
        freeze_->end = time;
        stall_->frozen += time - freeze_->start;
        if (is_reported(freeze_->start, time))
            listener_->on_freeze(group_, *freeze_);
        freeze_.reset();
    }
}

void StallFinder::end_stall(Time time) {
    update_freeze(time, false);
    stall_->end = time;
    if (is_reported(stall_->start, time))
        listener_->on_stall(group_, *stall_);
    stall_.reset();
    episodes_.end_stall(time);
}

} // namespace ts
