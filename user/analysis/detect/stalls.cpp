#include "analysis/detect/stalls.hpp"

#include <utility>

namespace ts {

// A group's counts are exact only while its own limit holds someone.
const event::Runnable& StallFinder::counts() const {
    for (Layer layer = 0; layer < layers; ++layer) {
        if (is_held_by(layer))
            return runnable_[layer];
    }
    return runnable_[0];
}

void StallFinder::set_runnable(Time time, const event::Runnable& runnable, Layer layer) {
    runnable_[layer] = runnable;
    update_stop(time, false);
}

bool StallFinder::set_waiting(Time time, const event::Waiting& waiting, bool began_earlier,
                              Layer layer) {
    if (waiting.cpu >= cpus_.size())
        cpus_.resize(waiting.cpu + 1);
    OnCpu& cpu = cpus_[waiting.cpu];
    const bool waits = waiting.threads > 0;
    const auto bit = static_cast<std::uint8_t>(1U << layer);
    if (((cpu.held_by & bit) != 0) == waits)
        return false;
    cpu.held_by ^= bit;
    if (!waits) {
        --cpus_held_[layer];
        if (cpu.held_by == 0 && --cpus_waiting_ == 0)
            end_stall(time);
        else
            update_stop(time, false);
        return false;
    }
    ++cpus_held_[layer];
    if (cpu.held_by == bit && cpus_waiting_++ == 0) {
        stall_ = {.start = time, .end = time, .runnable = runnable(), .cut = began_earlier};
        ++stall_number_;
    }
    update_stop(time, began_earlier);
    if (std::exchange(cpu.last_stall, stall_number_) != stall_number_)
        ++stall_->cpus;
    return true;
}

void StallFinder::set_layer(Time time, Layer layer, const StallFinder* other) {
    if (other != nullptr)
        runnable_[layer] = other->runnable_[0];
    const std::size_t theirs = other != nullptr ? other->cpus_.size() : 0;
    for (Cpu cpu = 0; cpu < std::max(cpus_.size(), theirs); ++cpu)
        set_waiting(time, {cpu, cpu < theirs ? other->cpus_[cpu].held_by & 1U : 0}, true, layer);
}

void StallFinder::hand_over(Time time) {
    StallFinder(*this).interrupt(time);
    clip(time);
}

void StallFinder::interrupt(Time time) {
    if (!stall_)
        return;
    stall_->cut = true;
    if (stop_)
        stop_->cut = true;
    cpus_.clear();
    cpus_held_ = {};
    cpus_waiting_ = 0;
    end_stall(time);
}

void StallFinder::clip(Time time) {
    if (!stall_)
        return;
    stall_ = {time, time, {}, cpus_waiting_, runnable(), true};
    ++stall_number_;
    for (OnCpu& cpu : cpus_)
        cpu.last_stall = cpu.held_by != 0 ? stall_number_ : 0;
    if (stop_)
        stop_ = {time, time, true};
}

void StallFinder::report_open(Time now) const {
    if (!stall_ || group_.shown_in != 0)
        return;
    Stall stall = *stall_;
    std::optional<Stop> stop = stop_;
    stall.end = now;
    if (stop) {
        stop->end = now;
        stall.stopped += now - stop->start;
    }
    listener_->on_open_stall(group_, stall, stop);
}

void StallFinder::update_stop(Time time, bool began_earlier) {
    const bool stopped = cpus_waiting_ > 0 && counts().running == 0;
    if (stopped && !stop_) {
        stop_ = {.start = time, .end = time, .cut = began_earlier};
    } else if (!stopped && stop_) {
        // The events of one moment come one by one, and may pass through a stop of no length.
        stop_->end = time;
        stall_->stopped += time - stop_->start;
        if (is_reported(stop_->start, time))
            listener_->on_stop(group_, *stop_);
        stop_.reset();
    }
}

void StallFinder::end_stall(Time time) {
    update_stop(time, false);
    stall_->end = time;
    if (is_reported(stall_->start, time))
        listener_->on_stall(group_, *stall_);
    stall_.reset();
}

} // namespace ts
