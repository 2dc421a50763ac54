#pragma once

#include "analysis/detect/listener.hpp"

namespace ts {

// A ListenerFanOut passes each result to several listeners, in the order in which they are given.
// Each listener gets on_time() and on_open_stall() only at the times that it asked for, so it
// behaves as it would alone. A new method of Listener must be forwarded here too.
class ListenerFanOut : public Listener {
public:
    // A null listener is left out.
    ListenerFanOut(std::initializer_list<Listener*> listeners) {
        for (Listener* listener : listeners) {
            if (listener != nullptr)
                entries_.push_back({listener});
        }
    }

    // Returns the listener to give to an analyzer. If there is only one listener, it is returned
    // directly, which saves a call for each result.
    Listener& simplest() { return entries_.size() == 1 ? *entries_.front().listener : *this; }

    Time on_time(Time now) override {
        Time next = Time::max();
        for (Entry& entry : entries_) {
            if (entry.due <= now)
                entry.due = entry.listener->on_time(now);
            next = std::min(next, entry.due);
        }
        return next;
    }
    void on_open_stall(const GroupInfo& group, const Stall& stall,
                       const std::optional<Freeze>& freeze) override {
        for (const Entry& entry : entries_) {
            if (entry.due <= stall.end)
                entry.listener->on_open_stall(group, stall, freeze);
        }
    }

    void on_start(Time start, const Host& host) override {
        forward(&Listener::on_start, start, host);
    }
    void on_clock(Duration unix_offset) override { forward(&Listener::on_clock, unix_offset); }
    void on_caveats(const std::vector<std::string>& caveats) override {
        forward(&Listener::on_caveats, caveats);
    }
    void on_loss(Time time, const Losses& lost) override {
        forward(&Listener::on_loss, time, lost);
    }
    void on_lost_samples(std::uint64_t samples) override {
        forward(&Listener::on_lost_samples, samples);
    }
    void on_end(Time time, const event::End& end) override {
        forward(&Listener::on_end, time, end);
    }
    void on_group(const GroupInfo& group, Time time) override {
        forward(&Listener::on_group, group, time);
    }
    void on_removal(const GroupInfo& group, Time time) override {
        forward(&Listener::on_removal, group, time);
    }
    void on_limit(const GroupInfo& group, Time time) override {
        forward(&Listener::on_limit, group, time);
    }
    void on_cpu_time(const GroupInfo& group, Time time, Duration used) override {
        forward(&Listener::on_cpu_time, group, time, used);
    }
    void on_usage(const GroupInfo& group, Time time, const ThreadUsage& use) override {
        forward(&Listener::on_usage, group, time, use);
    }
    void on_neighbour_wait(const GroupInfo& group, const event::NeighbourWait& neighbour,
                           const std::shared_ptr<const Identity>& cgroup) override {
        forward(&Listener::on_neighbour_wait, group, neighbour, cgroup);
    }
    void on_runnable(const GroupInfo& group, Time time, std::uint32_t threads) override {
        forward(&Listener::on_runnable, group, time, threads);
    }
    void on_pool(const GroupInfo& group, Time time, Duration pool) override {
        forward(&Listener::on_pool, group, time, pool);
    }
    void on_switch(const GroupInfo& group, Time time, const event::Switched& switched) override {
        forward(&Listener::on_switch, group, time, switched);
    }
    void on_throttle(const GroupInfo& group, const Throttle& throttle) override {
        forward(&Listener::on_throttle, group, throttle);
    }
    void on_stall(const GroupInfo& group, const Stall& stall) override {
        forward(&Listener::on_stall, group, stall);
    }
    void on_freeze(const GroupInfo& group, const Freeze& freeze) override {
        forward(&Listener::on_freeze, group, freeze);
    }
    void on_grant(const GroupInfo& group, const Grant& grant) override {
        forward(&Listener::on_grant, group, grant);
    }
    void on_period(const GroupInfo& group, const Period& period) override {
        forward(&Listener::on_period, group, period);
    }
    void on_episode(const GroupInfo& group, const Episode& episode) override {
        forward(&Listener::on_episode, group, episode);
    }
    void on_request(const GroupInfo& group, const Request& request) override {
        forward(&Listener::on_request, group, request);
    }
    void on_sample(const GroupInfo& group, const StackSample& sample) override {
        forward(&Listener::on_sample, group, sample);
    }

private:
    struct Entry {
        Listener* listener;
        Time due = Time::min();
    };

    void forward(auto method, const auto&... arguments) {
        for (const Entry& entry : entries_)
            (entry.listener->*method)(arguments...);
    }

    std::vector<Entry> entries_;
};

} // namespace ts
