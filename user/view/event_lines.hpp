// The output of `events`: a line for each finding, as text or JSON.
#pragma once

#include "analysis/findings.hpp"
#include "view/output.hpp"

#include <set>

namespace ts {

enum class Format : std::uint8_t { text, json };

// Losses are not among them, since those are always shown.
enum class EventType : std::uint8_t { stall, stop, throttle, period, grant, limit };

class EventLines : public Listener {
public:
    EventLines(Output& output, Format format, std::set<EventType> types)
        : output_(output), format_(format), types_(std::move(types)) {}

    [[nodiscard]] bool saw_a_group() const { return saw_a_group_; }
    [[nodiscard]] std::uint64_t lines() const { return lines_; }
    [[nodiscard]] const Losses& lost() const { return lost_; }

    void on_clock(Duration unix_offset) override { unix_offset_ = unix_offset; }
    void on_loss(Time time, const Losses& lost) override;
    void on_group(const GroupInfo& /*group*/, Time /*time*/) override { saw_a_group_ = true; }
    void on_limit(const GroupInfo& group, Time time) override;
    void on_throttle(const GroupInfo& group, const Throttle& throttle) override;
    void on_stall(const GroupInfo& group, const Stall& stall) override;
    void on_stop(const GroupInfo& group, const Stop& stop) override;
    void on_grant(const GroupInfo& group, const Grant& grant) override;
    void on_period(const GroupInfo& group, const Period& period) override;

private:
    template <typename Finding>
    void show(EventType type, const GroupInfo& group, Time time, const Finding& finding);
    [[nodiscard]] std::string text(Time time, std::string_view type, std::string_view name,
                                   std::string_view detail) const;
    void write(const std::string& line);

    Output& output_;
    Format format_;
    std::set<EventType> types_;
    Duration unix_offset_{};
    bool saw_a_group_ = false;
    std::uint64_t lines_ = 0;
    Losses lost_;
};

// In the order of EventType.
const std::vector<std::string>& event_type_names();

} // namespace ts
