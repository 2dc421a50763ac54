// A Meter turns one container's runs and stalls into the figures that `serve --sizing` exports.
#pragma once

#include "domain/cpu_run.hpp"
#include "sizing/demand_estimator.hpp"
#include "sizing/shadow_limits.hpp"
#include "sizing/startup.hpp"

namespace ts::sizing {

// The counts leave out the start-up.
struct Reading {
    ShadowCounts shadow;
    double cpu_seconds = 0;
    double stalled_seconds = 0; // This is measured, under the present limit.
    double hidden_seconds = 0;
    double peak_cores = 0;
    std::optional<Startup> startup;

    void merge(const Reading& later);
};

class Meter {
public:
    // A container that `is_new` may begin with a start-up.
    Meter(Time start, bool is_new) : start_(start), may_be_starting_(is_new) {}

    // These ignore the time that has already been read.
    void add_run(const CpuRun& run);
    void add_stall(Time start, Time end);

    // Returns the figures for the time up to `until`. Those of an episode or a possible start-up
    // come when it has ended.
    Reading read(Time until);
    // Works like read(), for a container that is gone.
    Reading finish(Time until);
    // Leaves out the time up to `until`, because its runs or its stalls are not all known.
    void skip(Time until);

private:
    template <typename Add> void spread(Time start, Time end, Add add);
    [[nodiscard]] std::size_t slots_before(Time time) const;
    void drop_slots(std::size_t count);
    void run_shadows();
    void watch_startup(Slot slot);
    void collect();

    Time start_; // This is the start of the first of `slots_`.
    std::vector<Slot> slots_;
    DemandEstimator estimator_;
    std::vector<float> demand_;
    ShadowLimits shadows_;
    Reading reading_;

    bool may_be_starting_;
    struct {
        std::size_t slots = 0;
        float busy_in_this_second = 0;
        bool was_busy = false;
        double work = 0;
        double work_squares = 0;
    } startup_;
};

} // namespace ts::sizing
