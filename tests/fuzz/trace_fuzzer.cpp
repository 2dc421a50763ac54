// This is libFuzzer's target. It passes any bytes through the reader and the analysis to the
// outputs.
#include "analysis/detect/analyzer.hpp"
#include "analysis/filter/event_filter.hpp"
#include "analysis/summary/aggregator.hpp"
#include "base/error.hpp"
#include "event_fan_out.hpp"
#include "output/html/profile_data.hpp"
#include "output/json/objects.hpp"
#include "output/text/live.hpp"
#include "output/text/report.hpp"
#include "predict/demand/extractor.hpp"
#include "predict/goal.hpp"
#include "trace/replay.hpp"

namespace ts::trace {
namespace {

using namespace std::chrono_literals;

// Checksums would reject nearly every mutation, so the bytes are used as records and are framed
// here. A sync marker among them starts a new chunk. Two markers in a row leave a gap.
std::string framed(std::string_view records) {
    std::string file = file_header();
    ChunkHeader header;
    header.events = 1;
    while (!records.empty()) {
        const std::string_view piece = records.substr(0, records.find(sync_marker));
        records.remove_prefix(std::min(records.size(), piece.size() + sync_marker.size()));
        header.first = header.last;
        header.last += 10s;
        header.starts_with_snapshot = piece.starts_with('\x02');
        if (!piece.empty())
            file += pack({header, std::string(piece)});
        ++header.events_before;
    }
    return file;
}

void replay_file(std::string_view file, unsigned choices, Listener& listener,
                 EventSink* extractor = nullptr) {
    Analyzer analyzer(listener);
    EventFilter filter((choices & 2U) != 0 ? Selection{{{"/*/a*"}}} : Selection(), analyzer);
    TimeRange range;
    if ((choices & 4U) != 0)
        range = {parse_time_spec("10.2s"), parse_time_spec("25s"), {}};
    EventFanOut both({&filter, extractor});
    replay(Input::of(file), range, extractor != nullptr ? static_cast<EventSink&>(both) : filter,
           {[](const std::string& /*warning*/) {}});
}

void write_profiles(const Summary& total) {
    ProfileView profiles{total, {}};
    for (const GroupSummary& group : total.groups) {
        if (group.profile) {
            profiles.groups.push_back(&group);
            flame_graph_json(group, total, 5).dump();
        }
    }
    Output output("/dev/null");
    for (const Format* format : formats_with(&Format::profile))
        format->profile(output, profiles, {});
}

void exercise(std::string_view bytes, unsigned choices) {
    const std::string file = (choices & 1U) != 0 ? framed(bytes) : std::string(bytes);
    if ((choices & 8U) == 0) {
        Aggregator aggregator;
        aggregator.keep_sample_times();
        // A small budget makes a short input reach the sampling, and keeps each replay quick.
        DemandExtractor extractor(100);
        replay_file(file, choices, aggregator, &extractor);
        const Summary total = aggregator.take_total();
        Assessments assessments;
        if (const GroupSummary* group = total.groups.data();
            (choices & 16U) != 0 && !total.groups.empty()) {
            if (TraceDemand demand = extractor.demand_around(group->info.id);
                demand.groups.contains(group->info.id))
                assessments[group->info.id] =
                    assess(Predictor(std::move(demand), total, *group), total, Goal(), false);
        }
        summary_json(total, "summary", 10, assessments);
        total_text(total, {});
        write_profiles(total);
        report_text(total, {}, assessments);
        return;
    }
    using enum EventType;
    const EventTypes types{stall, freeze, throttle, period, grant, limit, thread_switch};
    Output output("/dev/null");
    const std::vector<const Format*> formats = formats_with(&Format::events);
    replay_file(file, choices, *formats[(choices >> 4U) % formats.size()]->events(output, types));
}

} // namespace
} // namespace ts::trace

// The first byte chooses what is done with the rest.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        if (size > 0)
            ts::trace::exercise({reinterpret_cast<const char*>(data) + 1, size - 1}, data[0]);
    } catch (const ts::Error&) { // NOLINT(bugprone-empty-catch): rejecting input is correct
    }
    return 0;
}
