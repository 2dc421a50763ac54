// The JSON format. It writes one object on each line.
#include "output/format.hpp"

#include "base/text.hpp"
#include "output/common/event_line_writer.hpp"
#include "output/json/helpers.hpp"
#include "output/json/objects.hpp"
#include "output/sizing/renderers.hpp"

namespace ts {
namespace {

using namespace json;

std::size_t max_groups(const ViewOptions& view) {
    return view.top.value_or(SIZE_MAX);
}

std::string doctor_json(const DoctorReport& report, const ViewOptions& /*view*/) {
    Json json = object("doctor");
    json["traceable"] = report.traceable();
    add_host(json, report.host);
    if (!report.model_known)
        json["model"] = nullptr;
    for (const DoctorCheck& check : report.checks) {
        Json& entry = json["checks"].emplace_back();
        entry["name"] = check.name;
        entry["result"] = name_of(check.result);
        entry["detail"] = valid_utf8(check.detail);
        entry["remedy"] = if_known(!check.remedy.empty(), valid_utf8(check.remedy));
    }
    return line(json);
}

std::string report_json(const Report& report, const ViewOptions& view) {
    std::string one = summary_json(report.summary, "summary", max_groups(view), report.assessments);
    if (report.all_traces == nullptr)
        return one;
    Json all = Json::parse(multi_trace_json(*report.all_traces, max_groups(view)));
    all["worst"] = Json::parse(one);
    return line(all);
}

struct JsonLines {
    static std::string header() { return {}; }

    template <typename Result>
    static std::string line(const EventHead& head, const Result& result) {
        Json json = object(head.type);
        if (head.group != nullptr)
            add(json, *head.group);
        json["unix_ns"] = ns(head.time);
        add(json, result);
        return json::line(json);
    }
};

class JsonLiveWriter : public LiveWriter {
public:
    JsonLiveWriter(Output& output, std::size_t top) : output_(output), top_(top) {}

    // A partial interval is written too, so that the intervals add up to the total.
    void write_interval(const Summary& interval, bool /*is_partial*/) override {
        output_.write(summary_json(interval, "interval", top_));
    }
    void write_total(const Summary& total) override {
        output_.write(summary_json(total, "summary", top_));
    }

private:
    Output& output_;
    std::size_t top_;
};

class JsonSampleWriter : public SampleWriter {
public:
    explicit JsonSampleWriter(Output& output) : output_(output) {}

    void write_sample(const LimitRow& row, const CpuStat& change, Time time,
                      Duration unix_offset) override {
        output_.write(sample_json(row, change, time, unix_offset));
    }

private:
    Output& output_;
};

} // namespace

Format json_format() {
    using View = const ViewOptions&;
    Format json{.name = "json", .explains_every_group = true};
    json.report = report_json;
    json.comparison = [](const Summary& before, const Report& after, View view) {
        return comparison_json(before, after.summary, max_groups(view));
    };
    json.stall_detail = [](const StallDetail& detail, const Host& host, View) {
        return stall_detail_json(detail, host.measures_waits);
    };
    json.multi_trace = [](const MultiTrace& traces, View view) {
        return multi_trace_json(traces, max_groups(view));
    };
    json.forecast = [](const Assessment& assessment, const Summary&, View) {
        return forecast_json(assessment);
    };
    json.limits = [](const LimitTree& tree, View) { return limits_json(tree); };
    json.conversion = [](const ContainerResources& resources, View) {
        return conversion_json(resources);
    };
    json.profile = [](Output& output, const ProfileView& profiles, View view) {
        output.write(profile_json(profiles, view));
    };
    json.doctor = doctor_json;
    json.sizing = rightsize::plan_json;
    json.live = [](Output& output, View view) -> std::unique_ptr<LiveWriter> {
        return std::make_unique<JsonLiveWriter>(output, max_groups(view));
    };
    json.events = make_event_writer<EventLineWriter<JsonLines>>;
    json.samples = [](Output& output, View, bool) -> std::unique_ptr<SampleWriter> {
        return std::make_unique<JsonSampleWriter>(output);
    };
    return json;
}

} // namespace ts
