// This is libFuzzer's target. It passes any bytes through the reader and the analysis to the
// outputs.
#include "analysis/detect/analyzer.hpp"
#include "analysis/filter/event_filter.hpp"
#include "analysis/summary/aggregator.hpp"
#include "base/error.hpp"
#include "output/json/objects.hpp"
#include "output/text/live.hpp"
#include "output/text/report.hpp"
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

void replay_file(std::string_view file, unsigned choices, Listener& listener) {
    Analyzer analyzer(listener);
    EventFilter filter((choices & 2U) != 0 ? Selection{{{"/*/a*"}}} : Selection(), analyzer);
    TimeRange range;
    if ((choices & 4U) != 0)
        range = {parse_time_spec("10.2s"), parse_time_spec("25s"), {}};
    replay(Input::of(file), range, filter, {[](const std::string& /*warning*/) {}});
}

void exercise(std::string_view bytes, unsigned choices) {
    const std::string file = (choices & 1U) != 0 ? framed(bytes) : std::string(bytes);
    if ((choices & 8U) == 0) {
        Aggregator aggregator;
        replay_file(file, choices, aggregator);
        const Summary total = aggregator.take_total();
        summary_json(total, "summary", 10);
        total_text(total, {});
        report_text(total, {});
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
