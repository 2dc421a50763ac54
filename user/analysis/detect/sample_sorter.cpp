#include "analysis/detect/sample_sorter.hpp"

#include <algorithm>

namespace ts {

void SampleSorter::add(Time time, const event::Sample& sample) {
    held_.push_back({time, sample, limits_});
    held_frames_ += sample.stack->frames.size();
}

void SampleSorter::end_period(LimitIndex limit, bool stalled) {
    auto first = held_.end();
    while (first != held_.begin() && (first - 1)->open[limit])
        --first;
    for (auto one = first; one != held_.end(); ++one) {
        one->open[limit] = false;
        one->stalled = one->stalled || stalled;
        if (limit == 0)
            one->samples_in_period = static_cast<std::size_t>(held_.end() - first);
    }
    report_finished();
}

void SampleSorter::report_finished() {
    auto next = held_.begin();
    for (; next != held_.end() && next->open.none(); ++next) {
        const auto& [thread, stack] = next->sample;
        listener_->on_sample(group_,
                             {next->time, *thread, *stack, next->stalled, next->samples_in_period});
        held_frames_ -= stack->frames.size();
    }
    held_.erase(held_.begin(), next);
}

void SampleSorter::flush(bool stalled) {
    end_period(0, stalled);
    for (Held& one : held_)
        one.open.reset();
    report_finished();
    held_.shrink_to_fit();
}

void SampleSorter::clear() {
    held_.clear();
    held_frames_ = 0;
}

} // namespace ts
