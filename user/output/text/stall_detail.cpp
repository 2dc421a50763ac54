#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/text/attribution.hpp"
#include "output/text/cpu_timeline.hpp"
#include "output/text/report.hpp"

namespace ts {

std::string stall_detail_text(const StallDetail& detail, const Style& style) {
    const Stall& stall = detail.stall.stall;
    std::string text = paint(format("Stall #{} of {}: {} from {}\n", detail.stall.number,
                                    printable(detail.group.identity.name),
                                    format_duration(stall.end - stall.start),
                                    format_time_of_day(detail.stall.wall_start, 3)),
                             colour::bold, style);
    std::vector<std::string> facts{"limit " + format_limit(detail.group.limit),
                                   "frozen for " + format_duration(stall.frozen),
                                   format("{} runnable", format_count(stall.runnable, "thread"))};
    if (!detail.events.periods.empty() && detail.events.periods[0].exhausted_after)
        facts.push_back("the pool ran dry after " +
                        format_duration(*detail.events.periods[0].exhausted_after));
    if (detail.events.periods.size() > 1)
        facts.push_back(
            format("it spans {}", format_count(detail.events.periods.size(), "period")));
    text += flow(facts, style.width) + "\n";

    TimelineEvents events = detail.events;
    events.stalls = {stall};
    // The refills that end the stall are the next period's.
    if (!events.periods.empty())
        std::erase_if(events.grants,
                      [&](const Grant& grant) { return grant.time >= events.periods.back().end; });
    text += lanes_text(events, detail.start, stall.end, detail.group.limit,
                       std::clamp<std::size_t>(style.width, 60, 120) - 11) +
            "\n";

    for (const auto& [title, parts] :
         {std::pair("  ran     ", largest_thread_groups(detail.ran, &ThreadTimes::cpu)),
          {"  waited  ", largest_thread_groups(detail.waited, &ThreadTimes::stalled)}})
        text +=
            flow(parts.empty() ? std::vector<std::string>{"unknown"} : parts, style.width, title);
    return text;
}

} // namespace ts
