// Findings in the Trace Event JSON that Perfetto opens: a process for each group, with its tracks.
#pragma once

#include "output/common/event_writer.hpp"

#include <map>

namespace ts {

class Perfetto : public EventView {
public:
    using EventView::EventView;

    void on_start(Time start, const Host& host) override;
    void on_loss(Time time, const Losses& lost) override;
    void on_end(Time time, const event::End& end) override;

    void on_group(const GroupInfo& group, Time time) override;
    void on_removal(const GroupInfo& group, Time time) override;
    void on_limit(const GroupInfo& group, Time time) override;
    void on_runnable(const GroupInfo& group, Time time, std::uint32_t threads) override;
    void on_pool(const GroupInfo& group, Time time, Duration pool) override;
    void on_switch(const GroupInfo& group, Time time, const event::Switched& switched) override;
    void on_throttle(const GroupInfo& group, const Throttle& throttle) override;
    void on_stall(const GroupInfo& group, const Stall& stall) override;
    void on_freeze(const GroupInfo& group, const Freeze& freeze) override;
    void on_grant(const GroupInfo& group, const Grant& grant) override;
    void on_period(const GroupInfo& group, const Period& period) override;

private:
    // Processes and tracks take their numbers from one count, as a kernel's do.
    struct Place {
        std::uint64_t process = 0;
        std::uint64_t track = 0;
    };
    struct ThreadTrack {
        Place place;
        std::shared_ptr<const Thread> thread;
        std::optional<Time> since; // unless it sleeps
        bool running = false;
        Cpu cpu = 0;
    };
    struct Process {
        std::uint64_t number = 0;
        Time last_period_end;
        std::map<std::string, std::uint64_t> tracks;
        std::map<std::uint32_t, ThreadTrack> threads;
    };

    Place place(const GroupInfo& group, const std::string& track);
    ThreadTrack& track_of(const GroupInfo& group, const std::shared_ptr<const Thread>& thread);
    void name(std::string_view what, Place place, std::string_view text);
    void slice(Place place, std::string_view name, Time start, Time end,
               const std::string& details);
    void instant(Place place, std::string_view name, Time time, const std::string& details);
    void counter(const GroupInfo& group, std::string_view name, Time time,
                 const std::string& value);
    void end_state(ThreadTrack& track, Time time);
    void end_states(Process& process, Time time);
    void write(const std::string& event);

    std::map<GroupId, Process> processes_;
    std::uint64_t numbers_ = 0;
    bool has_events_ = false;
};

} // namespace ts
