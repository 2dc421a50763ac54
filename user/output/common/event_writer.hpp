// The base of every output of the `events` command.
#pragma once

#include "analysis/detect/listener.hpp"
#include "output/common/output.hpp"

#include <set>

namespace ts {

// A loss is not one of these types, because losses are always shown.
enum class EventType : std::uint8_t {
    stall,
    freeze,
    throttle,
    period,
    grant,
    limit,
    thread_switch,
    episode,
    request
};
using EventTypes = std::set<EventType>;

// These are the names for people, in the order of EventType.
inline const std::vector<std::string>& event_type_labels() {
    static const std::vector<std::string> labels{"stall", "freeze", "throttle", "period", "grant",
                                                 "limit", "switch", "episode",  "request"};
    return labels;
}

class EventWriter : public Listener {
public:
    // The command uses these at the end, to explain why the output is empty or incomplete.
    struct Totals {
        bool has_switches = false;
        bool has_requests = false;
        bool saw_a_group = false;
        std::uint64_t written = 0;
        Losses lost;
        event::End end;
    };

    EventWriter(Output& output, EventTypes types) : output_(output), types_(std::move(types)) {}

    [[nodiscard]] const Totals& totals() const { return totals_; }

    // A writer that overrides one of these must call it too.
    void on_start(Time /*start*/, const Host& host) override {
        totals_.has_switches = host.switches;
        totals_.has_requests = host.requests != RequestSource::none;
    }
    void on_clock(Duration unix_offset) override { unix_offset_ = unix_offset; }
    void on_group(const GroupInfo& /*group*/, Time /*time*/) override {
        totals_.saw_a_group = true;
    }
    void on_loss(Time /*time*/, const Losses& lost) override { totals_.lost += lost; }
    void on_end(Time /*time*/, const event::End& end) override { totals_.end = end; }

protected:
    [[nodiscard]] bool wants(EventType type) const { return types_.contains(type); }
    // Returns whether the type is wanted, and if so counts one event as written.
    bool count_if_wanted(EventType type) {
        totals_.written += types_.count(type);
        return wants(type);
    }
    [[nodiscard]] Output& output() const { return output_; }
    [[nodiscard]] Duration unix_offset() const { return unix_offset_; }

private:
    Output& output_;
    EventTypes types_;
    Duration unix_offset_{};
    Totals totals_;
};

template <typename Writer>
std::unique_ptr<EventWriter> make_event_writer(Output& output, const EventTypes& types) {
    return std::make_unique<Writer>(output, types);
}

} // namespace ts
