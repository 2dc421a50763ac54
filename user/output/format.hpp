// The interface between the commands and the output formats.
#pragma once

#include "advice/recommendation.hpp"
#include "analysis/summary/multi_trace.hpp"
#include "analysis/timeline/stall_detail.hpp"
#include "analysis/timeline/stall_log.hpp"
#include "domain/doctor_report.hpp"
#include "domain/limit_tree.hpp"
#include "output/common/event_writer.hpp"
#include "output/profile/renderers.hpp"

namespace ts {

namespace rightsize {
struct Plan;
}

// A ReportSource says what the user asked to read.
struct ReportSource {
    std::string file = {}; // It is empty for a live trace and for a simulation.
    std::string earlier_file = {};
    std::vector<std::string> unmatched = {}; // Each selector that matched nothing has a sentence.
};

struct Report {
    const Summary& summary;
    const Assessments& assessments;
    // These two are empty unless the format needs a timeline.
    const Timeline& timeline;
    const StallLog& stalls;
    const ReportSource& source;
    // If this is set, the report is on the worst of these traces, and begins with all of them.
    const MultiTrace* all_traces = nullptr;
};

// A LiveWriter writes the output of `live` while the trace runs.
class LiveWriter {
public:
    virtual ~LiveWriter() = default;
    // The last interval is partial if the trace ended before the interval did.
    virtual void write_interval(const Summary& interval, bool is_partial) = 0;
    virtual void write_total(const Summary& total) = 0;
};

// A SampleWriter writes the output of `limits --watch`.
class SampleWriter {
public:
    virtual ~SampleWriter() = default;
    // The row stays valid until the end of the interval.
    virtual void write_sample(const LimitRow& row, const CpuStat& change, Time time,
                              Duration unix_offset) = 0;
    virtual void end_interval(WallTime /*time*/) {}
};

// A Format has a function for each kind of result that it can write, and null for the others. A
// command offers the formats that can write its result.
struct Format {
    template <typename... Results>
    using Renderer = std::string (*)(const Results&..., const ViewOptions&);

    std::string_view name;
    std::string_view file_ending = {}; // An -o file with this ending selects the format.
    std::string_view other_file_ending = {};
    bool needs_timeline = false;
    bool explains_every_group = false; // If this is false, a report explains only the worst.
    bool draws_trade_offs = false;
    bool is_for_terminals = true;
    bool lists_all_events_by_default = true;
    // Its readers add all groups up, so it must not have both a group and one above that group.
    bool adds_groups_up = false;

    Renderer<Report> report = nullptr;
    Renderer<Summary, Report> comparison = nullptr; // The summary is of the earlier trace.
    Renderer<StallDetail, Host> stall_detail = nullptr;
    Renderer<MultiTrace> multi_trace = nullptr;
    Renderer<Assessment, Summary> forecast = nullptr; // The summary is of the trace.
    Renderer<LimitTree> limits = nullptr;
    Renderer<ContainerResources> conversion = nullptr;
    Renderer<DoctorReport> doctor = nullptr;
    Renderer<rightsize::Plan> sizing = nullptr;

    // Folded stacks can be far larger than the profile, so these do not return one text.
    void (*profile)(Output&, const ProfileView&, const ViewOptions&) = nullptr;
    std::unique_ptr<LiveWriter> (*live)(Output&, const ViewOptions&) = nullptr;
    std::unique_ptr<EventWriter> (*events)(Output&, const EventTypes&) = nullptr;
    std::unique_ptr<SampleWriter> (*samples)(Output&, const ViewOptions&,
                                             bool is_one_group) = nullptr;
};

// Returns every format. The first one is the default.
const std::vector<Format>& all_formats();

// Returns the format with this name, or null.
const Format* find_format(std::string_view name);

// Returns the formats that have a function, as in `formats_with(&Format::report)`.
template <typename Function> std::vector<const Format*> formats_with(Function Format::*function) {
    std::vector<const Format*> formats;
    for (const Format& one : all_formats()) {
        if (one.*function != nullptr)
            formats.push_back(&one);
    }
    return formats;
}

} // namespace ts
