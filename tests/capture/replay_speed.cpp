// This program replays many copies of a recording through the reader of `report`, and prints the
// CPU time that this took. Each copy has its own groups and threads. scripts/bench runs it.
#include "analysis/detect/analyzer.hpp"
#include "analysis/summary/aggregator.hpp"
#include "base/format.hpp"
#include "capture/capture.hpp"
#include "capture/recording.hpp"
#include "event_fan_out.hpp"
#include "predict/demand/extractor.hpp"

#include <cstdio>
#include <ctime>

namespace ts::fixture {
namespace {

constexpr GroupId root_id = 1;
constexpr std::size_t ring_header_bytes = 8;

struct Copy {
    std::uint32_t number;
    std::uint16_t first_cpu;

    [[nodiscard]] GroupId id(GroupId original) const {
        return original <= root_id ? original : original + (GroupId{number} << 20U);
    }
};

template <typename Fields, typename Change>
void edit(Record& record, std::size_t at, Change change) {
    auto fields = decode<Fields>(std::span(record).subspan(at));
    change(fields);
    std::memcpy(record.data() + at, &fields, std::min(sizeof(fields), record.size() - at));
}

Record copy_of(Record record, const Copy& copy) {
    edit<ts_header>(record, 0, [&](ts_header& header) {
        header.cgroup_id = copy.id(header.cgroup_id);
        header.cpu += copy.first_cpu;
        header.time += copy.number;
    });
    const auto kind = decode<ts_header>(record).kind;
    if (kind == TS_NAME)
        edit<ts_name_record>(record, 0, [&](ts_name_record& name) {
            name.parent = copy.id(name.parent);
            name.name[0] = static_cast<char>(name.name[0] + static_cast<int>(copy.number) * 10);
        });
    if (kind == TS_USAGE)
        edit<ts_usage_record>(record, 0, [&](ts_usage_record& usage) {
            usage.task.tid += copy.number * 1000;
            usage.other_cgroup = copy.id(usage.other_cgroup);
        });
    for (std::size_t at = sizeof(ts_scan_record); kind == TS_RUNNABLE_SCAN && at < record.size();
         at += sizeof(ts_scanned_queue))
        edit<ts_scanned_queue>(record, at,
                               [&](ts_scanned_queue& queue) { queue.cpu += copy.first_cpu; });
    return record;
}

void multiply(Step& step, const std::vector<Copy>& copies) {
    for (std::vector<Record>& records : step.drains) {
        for (const Record& record : std::exchange(records, {})) {
            for (const Copy& copy : copies)
                records.push_back(copy_of(record, copy));
        }
    }
    for (CgroupList& list : step.cgroup_lists) {
        for (const ts_cgroup& cgroup : std::exchange(list.cgroups, {})) {
            for (const Copy& copy : copies)
                list.cgroups.push_back({cgroup.address, copy.id(cgroup.id), cgroup.limited, 0});
        }
    }
}

void measure(Recording recording, std::uint32_t count, Cpu cpus) {
    std::vector<Copy> copies;
    for (std::uint32_t number = 0; number < count; ++number)
        copies.push_back({number, static_cast<std::uint16_t>(number * recording.cpus % cpus)});
    for (Step& step : recording.steps)
        multiply(step, copies);

    Host host;
    host.model = recording.model;
    host.cpus = cpus;
    host.slice = recording.slice;
    host.tick = recording.tick;
    ReplaySource source(recording);
    Aggregator aggregator;
    Analyzer analyzer(aggregator);
    DemandExtractor extractor;
    EventFanOut sinks({&analyzer, &extractor});
    Capture capture(source, host, {}, sinks);
    source.begin_step(recording.steps.front());
    capture.start();

    const auto polls = std::span(recording.steps).subspan(1, recording.steps.size() - 2);
    const std::clock_t start = std::clock();
    for (const Step& step : polls) {
        source.begin_step(step);
        capture.poll();
    }
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;

    std::size_t records = 0;
    std::size_t bytes = 0;
    std::size_t throttles = 0;
    for (const Step& step : polls) {
        for (const std::vector<Record>& drained : step.drains) {
            records += drained.size();
            for (const Record& record : drained) {
                bytes += record.size() + ring_header_bytes;
                throttles += decode<ts_header>(record).kind == TS_THROTTLE ? 1U : 0U;
            }
        }
    }
    std::puts(format(R"({{"records":{},"bytes":{},"throttles":{},"cpu_s":{}}})", records, bytes,
                     throttles, seconds)
                  .c_str());
}

} // namespace
} // namespace ts::fixture

int main(int argc, char** argv) try {
    if (argc != 4) {
        std::fputs("Usage: replay_speed RECORDING COPIES CPUS\n", stderr);
        return 2;
    }
    ts::fixture::measure(ts::fixture::load(argv[1]),
                         static_cast<std::uint32_t>(std::stoul(argv[2])),
                         static_cast<ts::Cpu>(std::stoul(argv[3])));
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "replay_speed: %s\n", error.what());
    return 1;
}
