#include "output/text/cpu_timeline.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/text/table.hpp"

namespace ts {
namespace {

using Lane = std::vector<std::string>;

struct TimeAxis {
    Time start;
    Time end;
    std::size_t cells;

    [[nodiscard]] std::size_t cell_of(Time time) const {
        return std::min(cells - 1, static_cast<std::size_t>(
                                       std::clamp(ratio(time - start, end - start), 0.0, 1.0) *
                                       static_cast<double>(cells)));
    }

    void fill(Lane& lane, Time from, Time to, std::string_view mark) const {
        for (std::size_t cell = cell_of(from); cell <= cell_of(to); ++cell)
            lane[cell] = mark;
    }
};

Lane pool_lane(const TimelineEvents& events, const Limit& limit, const TimeAxis& axis) {
    Duration max_pool = limit.quota.value_or(Duration());
    for (const auto& [time, pool] : events.pool)
        max_pool = std::max(max_pool, pool);
    Lane lane(axis.cells, " ");
    for (const auto& [time, pool] : events.pool)
        axis.fill(lane, time, axis.end, bar_for(ratio(pool, max_pool)));
    return lane;
}

} // namespace

std::string_view bar_for(double share) {
    constexpr std::string_view steps[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    return share > 0 ? steps[std::lround(std::min(share, 1.0) * 7)] : " ";
}

std::string lanes_text(const TimelineEvents& events, Time start, Time end, const Limit& limit,
                       std::size_t width) {
    constexpr std::size_t other_columns = 29;
    const TimeAxis axis{start, end, std::max<std::size_t>(width, 45) - other_columns};
    struct OnCpu {
        Lane lane;
        std::uint64_t grants = 0;
        Duration net{};
    };
    std::map<Cpu, OnCpu> cpus;
    const auto on = [&](Cpu cpu) -> OnCpu& {
        return cpus.try_emplace(cpu, OnCpu{Lane(axis.cells, "·")}).first->second;
    };
    for (const Throttle& throttle : events.throttles)
        axis.fill(on(throttle.cpu).lane, throttle.start, throttle.end, "░");
    for (const Grant& grant : events.grants) {
        const bool returned = grant.kind == GrantKind::returned;
        OnCpu& cpu = on(grant.cpu);
        cpu.lane[axis.cell_of(grant.time)] = returned ? "-" : "+";
        cpu.grants += returned ? 0 : 1;
        cpu.net += returned ? -grant.amount : grant.amount;
    }
    Lane stalls(axis.cells, " ");
    for (const Stall& stall : events.stalls)
        axis.fill(stalls, stall.start, stall.end, "━");

    const std::string length = format_duration(end - start);
    std::vector<Row> rows{{"", format("{:<{}}{}", "0", axis.cells - display_width(length), length),
                           "grants", "total"},
                          {"stall", join(stalls, "")},
                          {"pool", join(pool_lane(events, limit, axis), "")}};
    for (const auto& [number, cpu] : cpus)
        rows.push_back({format("CPU {}", number), join(cpu.lane, ""), std::to_string(cpu.grants),
                        format_duration(std::max(cpu.net, Duration()))});
    return table_text(rows, "llrr", "  ") +
           "  + took quota from the pool   - gave quota back   ░ throttled\n";
}

} // namespace ts
