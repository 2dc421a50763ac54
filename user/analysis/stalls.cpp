#include "analysis/stalls.hpp"

#include <utility>

namespace ts {

void StallFinder::set_runnable(Time time, const event::Runnable& runnable) {
    runnable_ = runnable;
    update_stop(time, false);
}

bool StallFinder::set_waiting(Time time, const event::Waiting& waiting, bool began_earlier) {
    if (waiting.cpu >= cpus_.size())
        cpus_.resize(waiting.cpu + 1);
    OnCpu& cpu = cpus_[waiting.cpu];
    const bool waits = waiting.threads > 0;
    if (std::exchange(cpu.waiting, waits) == waits)
        return false;
    if (!waits) {
        if (--cpus_waiting_ == 0)
            end_stall(time);
        return false;
    }
    if (cpus_waiting_++ == 0) {
        stall_ = {.start = time, .end = time, .runnable = runnable_.threads, .cut = began_earlier};
        ++stall_number_;
        update_stop(time, began_earlier);
    }
    if (std::exchange(cpu.last_stall, stall_number_) != stall_number_)
        ++stall_->cpus;
    return true;
}

void StallFinder::interrupt(Time time) {
    if (!stall_)
        return;
    stall_->cut = true;
    if (stop_)
        stop_->cut = true;
    cpus_.clear();
    cpus_waiting_ = 0;
    end_stall(time);
}

void StallFinder::clip(Time time) {
    if (!stall_)
        return;
    stall_ = {time, time, {}, cpus_waiting_, runnable_.threads, true};
    ++stall_number_;
    for (OnCpu& cpu : cpus_)
        cpu.last_stall = cpu.waiting ? stall_number_ : 0;
    if (stop_)
        stop_ = {time, time, true};
}

void StallFinder::report_open(Time now) const {
    if (!stall_)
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
    const bool stopped = cpus_waiting_ > 0 && runnable_.running == 0;
    if (stopped && !stop_) {
        stop_ = {.start = time, .end = time, .cut = began_earlier};
    } else if (!stopped && stop_) {
        // The events of one moment come one by one, and may pass through a stop of no length.
        stop_->end = time;
        stall_->stopped += time - stop_->start;
        if (time > stop_->start)
            listener_->on_stop(group_, *stop_);
        stop_.reset();
    }
}

void StallFinder::end_stall(Time time) {
    update_stop(time, false);
    stall_->end = time;
    if (time > stall_->start)
        listener_->on_stall(group_, *stall_);
    stall_.reset();
}

} // namespace ts
