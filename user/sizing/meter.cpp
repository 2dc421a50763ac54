#include "sizing/meter.hpp"

#include "base/units.hpp"

namespace ts::sizing {
namespace {

using namespace std::chrono_literals;

// A start-up begins within the first of these times. Work that goes on for longer than the second
// is the container's load.
constexpr std::size_t max_slots_before_startup = 10s / slot_length;
constexpr std::size_t max_slots_of_startup = 5min / slot_length;
// If the tracer was suspended, a run can be of any length.
constexpr std::size_t max_slots_ahead = 1min / slot_length;

} // namespace

void Reading::merge(const Reading& later) {
    shadow.merge(later.shadow);
    cpu_seconds += later.cpu_seconds;
    stalled_seconds += later.stalled_seconds;
    hidden_seconds += later.hidden_seconds;
    peak_cores = std::max(peak_cores, later.peak_cores);
    if (later.startup)
        startup = later.startup;
}

// Calls `add` with each slot that the time overlaps, and the length of the overlap in slots.
template <typename Add> void Meter::spread(Time start, Time end, Add add) {
    constexpr float per_nanosecond = 1.0F / slot_length.count();
    Duration from = std::max(start - start_, Duration());
    const Duration to = std::min<Duration>(end - start_, max_slots_ahead * slot_length);
    for (auto index = static_cast<std::size_t>(from / slot_length); from < to; ++index) {
        if (index >= slots_.size())
            slots_.resize(index + slots_per_period);
        const Duration next = std::min<Duration>(to, (index + 1) * slot_length);
        add(slots_[index], static_cast<float>((next - from).count()) * per_nanosecond);
        from = next;
    }
}

void Meter::add_run(const CpuRun& run) {
    const auto density = static_cast<float>(ratio(run.cpu, run.end - run.start));
    spread(run.start, run.end, [&](Slot& slot, float overlap) { slot.cpus += density * overlap; });
}

// A stall can be reported several times while it lasts, and by several limits.
void Meter::add_stall(Time start, Time end) {
    spread(start, end,
           [](Slot& slot, float overlap) { slot.stalled = std::max(slot.stalled, overlap); });
}

std::size_t Meter::slots_before(Time time) const {
    return static_cast<std::size_t>(std::max(time - start_, Duration()) / slot_length);
}

void Meter::drop_slots(std::size_t count) {
    slots_.erase(slots_.begin(),
                 slots_.begin() + static_cast<std::ptrdiff_t>(std::min(count, slots_.size())));
    start_ += count * slot_length;
}

void Meter::run_shadows() {
    for (const float demand : demand_)
        shadows_.add(demand, estimator_.backlog_cpus());
    demand_.clear();
}

// A start-up is over after the first second in which the container is mostly idle.
void Meter::watch_startup(Slot slot) {
    startup_.busy_in_this_second += std::min(1.0F, slot.cpus + slot.stalled);
    startup_.work += slot.cpus;
    startup_.work_squares += slot.cpus * slot.cpus;
    if (++startup_.slots % slots_per_second != 0)
        return;
    const bool is_busy = 2 * std::exchange(startup_.busy_in_this_second, 0) >= slots_per_second;
    if (startup_.was_busy && !is_busy) {
        estimator_ = {};
        shadows_ = {};
        reading_ = {};
        reading_.startup = {startup_.work / slots_per_second,
                            std::max(1.0, startup_.work_squares / startup_.work)};
    }
    startup_.was_busy |= is_busy;
    may_be_starting_ = startup_.was_busy ? is_busy && startup_.slots < max_slots_of_startup
                                         : startup_.slots < max_slots_before_startup;
    if (!startup_.was_busy && !may_be_starting_)
        reading_.startup = {startup_.work / slots_per_second, 1};
}

void Meter::collect() {
    reading_.shadow.merge(shadows_.take_counts());
    reading_.peak_cores = std::max(reading_.peak_cores, shadows_.take_peak());
    reading_.hidden_seconds += ratio(estimator_.take_hidden(), 1s);
}

Reading Meter::read(Time until) {
    const std::size_t count = slots_before(until);
    for (std::size_t index = 0; index < count; ++index) {
        const Slot slot = index < slots_.size() ? slots_[index] : Slot();
        reading_.cpu_seconds += slot.cpus / slots_per_second;
        reading_.stalled_seconds += slot.stalled / slots_per_second;
        estimator_.add(slot, demand_);
        run_shadows();
        if (may_be_starting_)
            watch_startup(slot);
    }
    drop_slots(count);
    if (may_be_starting_)
        return {};
    collect();
    return std::exchange(reading_, {});
}

// A container that exits without becoming quiet was a job, and all of its work was its load.
Reading Meter::finish(Time until) {
    Reading last = read(until);
    estimator_.flush(demand_);
    run_shadows();
    collect();
    last.merge(std::exchange(reading_, {}));
    return last;
}

void Meter::skip(Time until) {
    if (slots_before(until) == 0)
        return;
    estimator_.flush(demand_);
    run_shadows();
    drop_slots(slots_before(until));
}

} // namespace ts::sizing
