#include "predict/demand/busy_runs.hpp"

#include "base/units.hpp"

#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr Duration min_run = 500ms;
// A program that starts also waits for its disk, so a run can have short breaks.
constexpr Duration max_break = 150ms;
constexpr double min_busy_share_of_run = 0.85;
constexpr double min_busy_share_of_period = 0.7;

} // namespace

void BusyRunFinder::add(const UsageReading& reading, Duration stalled) {
    // If the period timer was idle, the reading is long, and its work was done at its end.
    const Duration wanted = reading.cpu + stalled;
    const Time start = std::max(reading.start, reading.end - std::max<Duration>(wanted, 100ms));
    const Duration busy = std::min(wanted, reading.end - start);
    if (open_ && start - last_busy_end_ > max_break)
        close(reading.end);
    const bool is_busy = ratio(busy, reading.end - start) >= min_busy_share_of_period;
    if (!open_ && is_busy)
        open_ = BusyRun{{start, start}};
    // The period after the last busy one has the rest of the run's work.
    if (!open_ || !(is_busy || reading.start == last_busy_end_))
        return;
    open_->time.end = reading.end;
    open_->cpu += reading.cpu;
    if (is_busy) {
        busy_ += busy;
        last_busy_end_ = reading.end;
    }
}

void BusyRunFinder::close(Time time) {
    BusyRun run = std::exchange(open_, std::nullopt).value_or(BusyRun());
    run.has_ended = time - last_busy_end_ >= 150ms;
    const Duration length = last_busy_end_ - run.time.start;
    if (ratio(std::exchange(busy_, {}), length) < min_busy_share_of_run || length < min_run)
        return;
    if (!first_)
        first_ = run;
    if (!longest_ || run.time.length() > longest_->time.length())
        longest_ = run;
}

void BusyRunFinder::copy_to(Demand& demand) const {
    BusyRunFinder closed = *this;
    closed.close(demand.time.end);
    demand.first_busy_run = closed.first_;
    demand.longest_busy_run = closed.longest_;
}

} // namespace ts
