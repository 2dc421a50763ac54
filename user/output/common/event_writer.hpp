// What every output of `events` has in common.
#pragma once

#include "analysis/detect/results.hpp"
#include "output/common/output.hpp"

#include <set>

namespace ts {

// Losses are not among them, since those are always shown.
enum class EventType : std::uint8_t {
    stall,
    freeze,
    throttle,
    period,
    grant,
    limit,
    thread_switch
};
using EventTypes = std::set<EventType>;

// In the order of EventType.
inline const std::vector<std::string>& event_type_names() {
    static const std::vector<std::string> names{"stall", "stop",  "throttle", "period",
                                                "grant", "limit", "switch"};
    return names;
}

class EventView : public Listener {
public:
    // For a word at the end, if the output is not all that was hoped for.
    struct Totals {
        bool has_switches = false;
        bool saw_a_group = false;
        std::uint64_t shown = 0;
        Losses lost;
        event::End end;
    };

    EventView(Output& output, EventTypes types) : output_(output), types_(std::move(types)) {}

    [[nodiscard]] const Totals& tally() const { return tally_; }

    void on_start(Time /*start*/, const Host& host) override {
        tally_.has_switches = host.switches;
    }
    void on_clock(Duration unix_offset) override { unix_offset_ = unix_offset; }
    void on_group(const GroupInfo& /*group*/, Time /*time*/) override { tally_.saw_a_group = true; }
    void on_loss(Time /*time*/, const Losses& lost) override { tally_.lost += lost; }
    void on_end(Time /*time*/, const event::End& end) override { tally_.end = end; }

protected:
    [[nodiscard]] bool wants(EventType type) const { return types_.contains(type); }
    // The same, and if so it counts as shown.
    bool takes(EventType type) {
        tally_.shown += types_.count(type);
        return wants(type);
    }
    [[nodiscard]] Output& output() const { return output_; }
    [[nodiscard]] Duration unix_offset() const { return unix_offset_; }

private:
    Output& output_;
    EventTypes types_;
    Duration unix_offset_{};
    Totals tally_;
};

} // namespace ts
