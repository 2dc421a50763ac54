#include "base/calendar.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "view/report_text.hpp"
#include "view/shares_text.hpp"
#include "view/table.hpp"

namespace ts {
namespace {

// The time from the period's start to the stall's end, in cells.
struct Ruler {
    Time start;
    Time end;
    std::size_t cells;

    [[nodiscard]] std::size_t cell_of(Time time) const {
        return std::min(cells - 1, static_cast<std::size_t>(
                                       std::clamp(ratio(time - start, end - start), 0.0, 1.0) *
                                       static_cast<double>(cells)));
    }
};

using Lane = std::vector<std::string>;

Lane pool_lane(const CloseUp& close_up, const Ruler& ruler) {
    constexpr const char* steps[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    Duration fullest = close_up.group.limit.quota.value_or(Duration());
    for (const auto& [time, pool] : close_up.pool)
        fullest = std::max(fullest, pool);
    Lane lane(ruler.cells, " ");
    for (const auto& [time, pool] : close_up.pool)
        std::fill(lane.begin() + static_cast<std::ptrdiff_t>(ruler.cell_of(time)), lane.end(),
                  pool > Duration() ? steps[std::lround(ratio(pool, fullest) * 7)] : " ");
    return lane;
}

} // namespace

std::string close_up_text(const CloseUp& close_up, const Style& style) {
    const Stall& stall = close_up.stall.stall;
    std::string text = paint(format("Stall #{} of {}: {} from {}\n", close_up.stall.number,
                                    printable(close_up.group.identity.name),
                                    show_duration(stall.end - stall.start),
                                    show_time_of_day(close_up.stall.wall_start, 3)),
                             colour::bold, style);
    std::vector<std::string> facts{"limit " + show_limit(close_up.group.limit),
                                   "frozen for " + show_duration(stall.stopped),
                                   format("{} runnable", show_count(stall.runnable, "thread"))};
    if (!close_up.periods.empty() && close_up.periods[0].dry_after)
        facts.push_back("the pool ran dry after " + show_duration(*close_up.periods[0].dry_after));
    if (close_up.periods.size() > 1)
        facts.push_back(format("it spans {}", show_count(close_up.periods.size(), "period")));
    text += flow(facts, style.width) + "\n";

    const Ruler ruler{close_up.start, stall.end,
                      std::clamp<std::size_t>(style.width, 60, 120) - 40};
    struct OnCpu {
        Lane lane;
        std::uint64_t grants = 0;
        Duration net{};
    };
    std::map<Cpu, OnCpu> cpus;
    const auto on = [&](Cpu cpu) -> OnCpu& {
        return cpus.try_emplace(cpu, OnCpu{Lane(ruler.cells, "·")}).first->second;
    };
    for (const Throttle& throttle : close_up.throttles) {
        for (std::size_t cell = ruler.cell_of(throttle.start); cell <= ruler.cell_of(throttle.end);
             ++cell)
            on(throttle.cpu).lane[cell] = "░";
    }
    for (const Grant& grant : close_up.grants) {
        // The refills that end the stall are the next period's.
        if (!close_up.periods.empty() && grant.time >= close_up.periods.back().end)
            continue;
        const bool returned = grant.kind == GrantKind::returned;
        OnCpu& cpu = on(grant.cpu);
        cpu.lane[ruler.cell_of(grant.time)] = returned ? "-" : "+";
        cpu.grants += returned ? 0 : 1;
        cpu.net += returned ? -grant.amount : grant.amount;
    }
    Lane span(ruler.cells, " ");
    std::fill(span.begin() + static_cast<std::ptrdiff_t>(ruler.cell_of(stall.start)), span.end(),
              "━");
    const std::string length = show_duration(ruler.end - ruler.start);
    std::vector<Row> rows{
        {"", format("{:<{}}{}", "0", ruler.cells - columns(length), length), "grants", "kept"},
        {"stall", join(span, "")},
        {"pool", join(pool_lane(close_up, ruler), "")}};
    for (const auto& [number, cpu] : cpus)
        rows.push_back({format("CPU {}", number), join(cpu.lane, ""), std::to_string(cpu.grants),
                        show_duration(std::max(cpu.net, Duration()))});
    text +=
        table_text(rows, "llrr", "  ") + "  + a slice or a refill   - a return   ░ throttled\n\n";

    for (const auto& [title, parts] :
         {std::pair("  ran     ", party_shares(close_up.ran, &Share::cpu)),
          {"  waited  ", party_shares(close_up.waited, &Share::stalled)}})
        text +=
            flow(parts.empty() ? std::vector<std::string>{"unknown"} : parts, style.width, title);
    return text;
}

} // namespace ts
