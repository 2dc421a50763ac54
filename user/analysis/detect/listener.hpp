// The analyzer reports its results through this interface.
#pragma once

#include "analysis/detect/results.hpp"

namespace ts {

// Results come in the order in which they end.
class Listener {
public:
    virtual ~Listener() = default;

    virtual void on_start(Time /*start*/, const Host& /*host*/) {}
    virtual void on_clock(Duration /*unix_offset*/) {}
    // This is called when the host's caveats change after the start. It gets all that apply now.
    virtual void on_caveats(const std::vector<std::string>& /*caveats*/) {}
    virtual void on_loss(Time /*time*/, const Losses& /*lost*/) {}
    virtual void on_lost_samples(std::uint64_t /*samples*/) {}
    virtual void on_end(Time /*time*/, const event::End& /*end*/) {}

    // All results up to `now` have been reported. Returns the time after which to call this again,
    // so that a listener can close an interval before the first result of the next interval.
    virtual Time on_time(Time /*now*/) { return Time::max(); }

    // This is called when a group is new or has been renamed.
    virtual void on_group(const GroupInfo& /*group*/, Time /*time*/) {}
    virtual void on_removal(const GroupInfo& /*group*/, Time /*time*/) {}
    virtual void on_limit(const GroupInfo& /*group*/, Time /*time*/) {}
    virtual void on_cpu_time(const GroupInfo& /*group*/, Time /*time*/, Duration /*used*/) {}
    virtual void on_usage(const GroupInfo& /*group*/, Time /*time*/, const ThreadUsage& /*use*/) {}
    virtual void on_neighbour_wait(const GroupInfo& /*group*/,
                                   const event::NeighbourWait& /*neighbour*/,
                                   const std::shared_ptr<const Identity>& /*cgroup*/) {}
    virtual void on_runnable(const GroupInfo& /*group*/, Time /*time*/, std::uint32_t /*threads*/) {
    }
    // This is called when the pool has been refilled.
    virtual void on_pool(const GroupInfo& /*group*/, Time /*time*/, Duration /*pool*/) {}
    virtual void on_switch(const GroupInfo& /*group*/, Time /*time*/,
                           const event::Switched& /*switched*/) {}

    virtual void on_throttle(const GroupInfo& /*group*/, const Throttle& /*throttle*/) {}
    virtual void on_stall(const GroupInfo& /*group*/, const Stall& /*stall*/) {}
    virtual void on_freeze(const GroupInfo& /*group*/, const Freeze& /*freeze*/) {}
    virtual void on_grant(const GroupInfo& /*group*/, const Grant& /*grant*/) {}
    virtual void on_period(const GroupInfo& /*group*/, const Period& /*period*/) {}
    virtual void on_episode(const GroupInfo& /*group*/, const Episode& /*episode*/) {}
    // A request can be reported a few seconds after it ended, and after its episode.
    virtual void on_request(const GroupInfo& /*group*/, const Request& /*request*/) {}
    // A sample is reported when its period has ended.
    virtual void on_sample(const GroupInfo& /*group*/, const StackSample& /*sample*/) {}

    // This is called just before on_time(), for each stall that has not ended. Its `end` is the
    // current time.
    virtual void on_open_stall(const GroupInfo& /*group*/, const Stall& /*stall*/,
                               const std::optional<Freeze>& /*freeze*/) {}
};

// A ListenerRef follows the analyzer's current listener. A null listener is used while a trace is
// replayed up to --from.
using ListenerRef = Listener* const&;

} // namespace ts
