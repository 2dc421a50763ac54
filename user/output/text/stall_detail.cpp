#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/text/attribution.hpp"
#include "output/text/cpu_timeline.hpp"
#include "output/text/report.hpp"

namespace ts {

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
    if (!close_up.moments.periods.empty() && close_up.moments.periods[0].dry_after)
        facts.push_back("the pool ran dry after " +
                        show_duration(*close_up.moments.periods[0].dry_after));
    if (close_up.moments.periods.size() > 1)
        facts.push_back(
            format("it spans {}", show_count(close_up.moments.periods.size(), "period")));
    text += flow(facts, style.width) + "\n";

    Moments moments = close_up.moments;
    moments.stalls = {stall};
    // The refills that end the stall are the next period's.
    if (!moments.periods.empty())
        std::erase_if(moments.grants,
                      [&](const Grant& grant) { return grant.time >= moments.periods.back().end; });
    text += lanes_text(moments, close_up.start, stall.end, close_up.group.limit,
                       std::clamp<std::size_t>(style.width, 60, 120) - 11) +
            "\n";

    for (const auto& [title, parts] :
         {std::pair("  ran     ", party_shares(close_up.ran, &Share::cpu)),
          {"  waited  ", party_shares(close_up.waited, &Share::stalled)}})
        text +=
            flow(parts.empty() ? std::vector<std::string>{"unknown"} : parts, style.width, title);
    return text;
}

} // namespace ts
