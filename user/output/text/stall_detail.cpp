#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "output/common/attribution_rows.hpp"
#include "output/text/cpu_timeline.hpp"
#include "output/text/report.hpp"
#include "output/text/style.hpp"

namespace ts {

std::string stall_detail_text(const StallDetail& detail, const ViewOptions& view) {
    const Stall& stall = detail.stall.stall;
    std::string text = paint(format("Stall #{} of {}: {} from {}\n", detail.stall.number,
                                    printable(detail.group.identity.name),
                                    format_duration(stall.end - stall.start),
                                    format_time_of_day(detail.stall.wall_start, 3)),
                             colour::bold, view);
    std::vector<std::string> details{
        "limit " + format_limit(detail.group.limit), "frozen for " + format_duration(stall.frozen),
        format("{} runnable at its start", format_count(stall.runnable, "thread"))};
    if (!detail.events.periods.empty() && detail.events.periods[0].exhausted_after)
        details.push_back("the quota was exhausted after " +
                          format_duration(*detail.events.periods[0].exhausted_after));
    if (detail.events.periods.size() > 1)
        details.push_back(
            format("it spans {}", format_count(detail.events.periods.size(), "period")));
    text += wrap_parts(details, view.width) + "\n";

    TimelineEvents events = detail.events;
    events.stalls = {stall};
    // The refills that end the stall belong to the next period.
    if (!events.periods.empty())
        std::erase_if(events.grants,
                      [&](const Grant& grant) { return grant.time >= events.periods.back().end; });
    text += lanes_text(events, detail.start, stall.end, detail.group.limit,
                       std::clamp<std::size_t>(view.width, 60, 120) - 11) +
            "\n";

    for (const auto& [title, parts] :
         {std::pair("  CPU consumers      ",
                    largest_thread_groups(detail.ran, &ThreadTimes::cpu, "ran", "the CPU time")),
          {"  throttled threads  ", largest_thread_groups(detail.waited, &ThreadTimes::stalled,
                                                          "waited", "the summed wait for quota")}})
        text += wrap_parts(parts.empty() ? std::vector<std::string>{"unknown"} : parts, view.width,
                           title);
    return text;
}

} // namespace ts
