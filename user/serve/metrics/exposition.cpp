#include "serve/metrics/exposition.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/caveats.hpp"
#include "domain/enum_names.hpp"

#include <numeric>
#include <span>

namespace ts {
namespace {

using namespace std::chrono_literals;

// The value must be printable(), because people read /metrics in a terminal too.
void append_label(std::string& text, std::string_view key, std::string_view value) {
    text.append(text.empty() ? "" : ",").append(key).append("=\"");
    for (const char byte : value) {
        if (byte == '\\' || byte == '"')
            text += '\\';
        text += byte;
    }
    text += '"';
}

std::string label(std::string_view key, std::string_view value) {
    std::string text;
    append_label(text, key, printable(value));
    return text;
}

std::vector<std::string> labels_for(std::string_view key, std::span<const double> values) {
    std::vector<std::string> labels;
    for (const double value : values)
        labels.push_back(label(key, format("{}", value)));
    return labels;
}

// Samples writes the lines of one metric that have the same labels.
struct Samples {
    std::string& text;
    std::string_view name;
    std::string labels = {};

    void put(double value, std::string_view more = {}, std::string_view suffix = {}) const {
        text.append(name).append(suffix);
        if (!labels.empty() || !more.empty()) {
            text.append("{").append(labels).append(labels.empty() || more.empty() ? "" : ",");
            text.append(more).append("}");
        }
        // This is enough for any double in fixed notation.
        std::array<char, 400> digits; // NOLINT(*-member-init)
        char* end =
            std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed).ptr;
        text.append(" ").append(digits.data(), end).append("\n");
    }
    void put(std::uint64_t count, std::string_view more = {}, std::string_view suffix = {}) const {
        put(static_cast<double>(count), more, suffix);
    }
    void put(Duration duration) const { put(ratio(duration, 1s)); }

    template <const BucketBounds& bounds> void put(const Histogram& histogram) const {
        put_histogram<bounds>(histogram.counts, histogram.sum);
    }
    template <const auto& bounds>
    void put_histogram(std::span<const std::uint64_t> counts, double sum) const {
        static const std::vector<std::string> names = [] {
            std::vector<std::string> all = labels_for("le", bounds);
            all.push_back(label("le", "+Inf"));
            return all;
        }();
        std::uint64_t count = 0;
        for (std::size_t i = 0; i < names.size(); ++i)
            put(count += counts[i], names[i], "_bucket");
        put(sum, {}, "_sum");
        put(count, {}, "_count");
    }

    template <typename Kind> void put_kinds(const std::array<std::uint64_t, 3>& counts) const {
        for (std::size_t i = 0; i < counts.size(); ++i)
            put(counts[i], label("kind", name_of(static_cast<Kind>(i))));
    }
};

Samples begin(std::string& text, std::string_view name, std::string_view type,
              std::string_view help) {
    text += format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
    return {text, name};
}

enum class AppliesTo : std::uint8_t { all, unmerged, limited, present, serving, sized };

struct MetricFamily {
    const char* name;
    const char* type;
    const char* help;
    AppliesTo applies_to;
    void (*write)(const Samples&, const Series&);

    [[nodiscard]] bool covers(const Series& series) const {
        if (applies_to == AppliesTo::sized)
            return series.sizing.has_value();
        if (!series.is_traced)
            return false;
        if (applies_to == AppliesTo::serving)
            return series.counts.requests != decltype(series.counts.requests){};
        if (applies_to == AppliesTo::limited)
            return series.limit && series.limit->quota;
        return applies_to == AppliesTo::all ||
               (applies_to == AppliesTo::present ? series.limit.has_value() : series.has_stalls);
    }
};

const SizingSeries& sizing_of(const Series& series) {
    return *series.sizing; // NOLINT(bugprone-unchecked-optional-access): covers() has checked it.
}

void put_shadows(const Samples& samples, const Series& series) {
    static const auto names = labels_for("limit_cores", sizing::ladder);
    for (std::size_t step = 0; step < names.size(); ++step)
        samples.put(sizing_of(series).total.shadow.stalled_seconds[step], names[step]);
}

void put_demand(const Samples& samples, const Series& series) {
    const sizing::Reading& total = sizing_of(series).total;
    samples.put_histogram<sizing::demand_bounds>(total.shadow.periods,
                                                 total.cpu_seconds / ratio(default_period, 1s));
}

void put_description(const Samples& samples, const Series& series) {
    if (!sizing_of(series).is_running)
        return;
    std::string labels;
    for (const Label& one : sizing_of(series).description->labels)
        append_label(labels, one.key, one.value);
    samples.put(1.0, labels);
}

constexpr MetricFamily families[] = {
    {"throttlescope_stall_duration_seconds", "histogram",
     "Length of stalls. In a stall, the CPU limit keeps at least one thread off a CPU.",
     AppliesTo::unmerged,
     [](const Samples& samples, const Series& series) {
         samples.put<length_bounds>(series.counts.stalls);
     }},
    {"throttlescope_stop_duration_seconds", "histogram",
     "Length of freezes. A freeze is a part of a stall in which no thread of the group runs.",
     AppliesTo::unmerged,
     [](const Samples& samples, const Series& series) {
         samples.put<length_bounds>(series.counts.freezes);
     }},
    {"throttlescope_period_use_ratio", "histogram",
     "CPU time used in a period, divided by the quota.", AppliesTo::unmerged,
     [](const Samples& samples, const Series& series) {
         samples.put<use_bounds>(series.counts.period_use);
     }},
    {"throttlescope_stalled_seconds_total", "counter", "Wall-clock time spent in stalls.",
     AppliesTo::unmerged,
     [](const Samples& samples, const Series& series) { samples.put(series.counts.stalled); }},
    {"throttlescope_frozen_seconds_total", "counter", "Wall-clock time spent in freezes.",
     AppliesTo::unmerged,
     [](const Samples& samples, const Series& series) { samples.put(series.counts.frozen); }},
    {"throttlescope_cpu_usage_seconds_total", "counter", "CPU time used by the group.",
     AppliesTo::unmerged,
     [](const Samples& samples, const Series& series) { samples.put(series.counts.usage); }},
    {"throttlescope_periods_total", "counter",
     "Periods by kind: ok, exhausted (the quota ran out) or starved (quota was left unused on "
     "other CPUs).",
     AppliesTo::unmerged,
     [](const Samples& samples, const Series& series) {
         samples.put_kinds<PeriodKind>(series.counts.periods);
     }},
    {"throttlescope_grants_total", "counter",
     "Transfers of runtime between the group's quota pool and a CPU.", AppliesTo::unmerged,
     [](const Samples& samples, const Series& series) {
         samples.put_kinds<GrantKind>(series.counts.grants);
     }},
    {"throttlescope_limit_cores", "gauge",
     "The CPU limit in cores, which is the quota divided by the period.", AppliesTo::limited,
     [](const Samples& samples, const Series& series) {
         samples.put(ratio(series.limit->quota.value_or(0s), series.limit->period));
     }},
    {"throttlescope_limit_period_seconds", "gauge", "The period of the CPU limit.",
     AppliesTo::limited,
     [](const Samples& samples, const Series& series) { samples.put(series.limit->period); }},
    {"throttlescope_limit_burst_seconds", "gauge",
     "The maximum unused quota that the group may save for later periods.", AppliesTo::limited,
     [](const Samples& samples, const Series& series) { samples.put(series.limit->burst); }},
    {"throttlescope_peak_runnable_threads", "gauge",
     "The highest number of threads seen runnable at once, in about the last minute.",
     AppliesTo::present,
     [](const Samples& samples, const Series& series) {
         samples.put(std::uint64_t{series.peak_runnable});
     }},
    {"throttlescope_cfs_periods_total", "counter", "Increase of nr_periods in cpu.stat.",
     AppliesTo::all,
     [](const Samples& samples, const Series& series) {
         samples.put(std::reduce(series.counts.periods.begin(), series.counts.periods.end()));
     }},
    {"throttlescope_cfs_throttled_periods_total", "counter",
     "Increase of nr_throttled in cpu.stat.", AppliesTo::all,
     [](const Samples& samples, const Series& series) {
         samples.put(series.counts.throttled_periods);
     }},
    {"throttlescope_cfs_throttled_seconds_total", "counter",
     "Increase of the throttled time in cpu.stat, which is a sum over CPUs.", AppliesTo::all,
     [](const Samples& samples, const Series& series) { samples.put(series.counts.kernel_time); }},
    {"throttlescope_requests_total", "counter",
     "Requests by kind: answered, unanswered, or unpaired (data that arrived on a connection whose "
     "requests overlap).",
     AppliesTo::serving,
     [](const Samples& samples, const Series& series) {
         samples.put_kinds<RequestKind>(series.counts.requests);
     }},
    {"throttlescope_request_duration_seconds", "histogram",
     "Latency of answered requests, from the first byte's arrival to the reply's last write.",
     AppliesTo::serving,
     [](const Samples& samples, const Series& series) {
         samples.put<latency_bounds>(series.counts.latency);
     }},
    {"throttlescope_request_unread_seconds", "histogram",
     "Time that a request waited in its socket before the server read it.", AppliesTo::serving,
     [](const Samples& samples, const Series& series) {
         samples.put<length_bounds>(series.counts.unread);
     }},
    {"throttlescope_affected_requests_total", "counter",
     "Answered requests that met a stall or its backlog.", AppliesTo::serving,
     [](const Samples& samples, const Series& series) {
         samples.put(series.counts.affected_requests);
     }},
    {"throttlescope_request_stalled_seconds_total", "counter",
     "Time that answered requests spent in stalls, summed over the requests.", AppliesTo::serving,
     [](const Samples& samples, const Series& series) {
         samples.put(series.counts.requests_stalled);
     }},
    {"throttlescope_shadow_stalled_seconds_total", "counter",
     "Time that the group would have spent in stalls under another limit, without its start-up.",
     AppliesTo::sized, put_shadows},
    {"throttlescope_period_demand_cores", "histogram",
     "Work that arrived in each 100 ms, in cores, without the start-up.", AppliesTo::sized,
     put_demand},
    {"throttlescope_peak_demand_cores", "gauge",
     "The most work that arrived within 100 ms, in about the last two minutes.", AppliesTo::sized,
     [](const Samples& samples, const Series& series) { samples.put(sizing_of(series).peak()); }},
    {"throttlescope_sizing_stalled_seconds_total", "counter",
     "Time spent in stalls under the present limit, without the start-up.", AppliesTo::sized,
     [](const Samples& samples, const Series& series) {
         samples.put(sizing_of(series).total.stalled_seconds,
                     label("limit_cores", sizing_of(series).counted_limit));
     }},
    {"throttlescope_hidden_demand_seconds_total", "counter",
     "Time in which the group had a long backlog, so that its limit hid how much work there was.",
     AppliesTo::sized,
     [](const Samples& samples, const Series& series) {
         samples.put(sizing_of(series).total.hidden_seconds);
     }},
    {"throttlescope_startup_cpu_seconds", "gauge", "CPU time that the latest start-up used.",
     AppliesTo::sized,
     [](const Samples& samples, const Series& series) {
         if (const auto& startup = sizing_of(series).total.startup)
             samples.put(startup->cpu_seconds);
     }},
    {"throttlescope_startup_cores", "gauge",
     "CPUs that the latest start-up kept busy while no limit stopped it.", AppliesTo::sized,
     [](const Samples& samples, const Series& series) {
         if (const auto& startup = sizing_of(series).total.startup)
             samples.put(startup->cores);
     }},
    {"throttlescope_sizing_info", "gauge",
     "The limit, the CPU request, the QoS class and the language runtime of a running group.",
     AppliesTo::sized, put_description},
};

void append_flight(std::string& text, const FlightStats& flight) {
    const Samples traces = begin(text, "throttlescope_flight_traces_total", "counter",
                                 "Traces that the flight recorder tried to write, by result.");
    traces.put(flight.written, label("result", "written"));
    traces.put(flight.failed, label("result", "failed"));
    begin(text, "throttlescope_flight_held_back_total", "counter",
          "Times that a trigger was met but ignored because of a cool-down.")
        .put(flight.suppressed);
    begin(text, "throttlescope_flight_deleted_total", "counter",
          "Traces deleted to stay within --max-disk.")
        .put(flight.deleted);
    begin(text, "throttlescope_flight_disk_bytes", "gauge",
          "Disk space used by the flight recorder's traces, measured at the last write.")
        .put(flight.disk_bytes);
    begin(text, "throttlescope_flight_history_bytes", "gauge",
          "Memory used by the flight recorder's events.")
        .put(flight.history_bytes);
    begin(text, "throttlescope_flight_history_seconds", "gauge",
          "Age of the oldest event that the flight recorder holds in memory.")
        .put(flight.history);
}

void append_process_metrics(std::string& text, const MetricsSnapshot& snapshot,
                            const ProcessStats& process) {
    begin(text, "throttlescope_build_info", "gauge",
          "The version of throttlescope, and the kernel that it traces.")
        .put(1.0, join({label("version", process.version), label("kernel", snapshot.host.kernel),
                        label("model", name_of(snapshot.host.model))},
                       ","));
    begin(text, "throttlescope_groups", "gauge", "Number of groups being traced.")
        .put(snapshot.groups);
    begin(text, "throttlescope_overflowed_groups_total", "counter",
          "Groups beyond --max-groups, which share the series with overflow=\"true\".")
        .put(snapshot.overflowed);
    const Samples lost =
        begin(text, "throttlescope_lost_total", "counter",
              "Data that the tracer lost. While this rises, the other metrics are too low.");
    lost.put(snapshot.lost.events, label("what", "events"));
    lost.put(snapshot.lost.groups, label("what", "groups"));
    lost.put(snapshot.lost.probe_misses, label("what", "probe_misses"));
    if (snapshot.host.requests != RequestSource::none)
        lost.put(snapshot.lost.requests, label("what", "requests"));
    const Samples caveats =
        begin(text, "throttlescope_caveats", "gauge",
              "Number of current caveats. The log and throttlescope doctor have their text.");
    const auto hiding = static_cast<std::uint64_t>(std::ranges::count_if(
        snapshot.host.caveats, [](std::string_view one) { return hides_stalls(one); }));
    caveats.put(hiding, label("effect", "stalls_hidden"));
    caveats.put(snapshot.host.caveats.size() - hiding, label("effect", "less_exact"));
    begin(text, "throttlescope_last_render_seconds", "gauge",
          "Time that it took to render the last complete scrape.")
        .put(process.last_render);
    if (process.probe_time)
        begin(text, "throttlescope_probe_cpu_seconds_total", "counter",
              "CPU time spent in the probes while kernel.bpf_stats_enabled was 1.")
            .put(*process.probe_time);
    begin(text, "process_cpu_seconds_total", "counter",
          "CPU time of the tracer, without its probes.")
        .put(process.cpu_time);
    begin(text, "process_resident_memory_bytes", "gauge", "Resident memory of the tracer.")
        .put(process.resident_bytes);
    begin(text, "process_start_time_seconds", "gauge",
          "Start time of the tracer, in seconds since the Unix epoch.")
        .put(process.started.time_since_epoch());
    if (process.flight)
        append_flight(text, *process.flight);
}

} // namespace

MetricsText::MetricsText(std::shared_ptr<const MetricsSnapshot> snapshot, ProcessStats process)
    : snapshot_(std::move(snapshot)), process_(std::move(process)) {}

bool MetricsText::append(std::string& text, std::size_t bytes) {
    const std::size_t target_size = text.size() + bytes;
    for (; family_ < std::size(families); ++family_, series_ = 0) {
        const MetricFamily& family = families[family_];
        if (family.applies_to == AppliesTo::serving &&
            snapshot_->host.requests == RequestSource::none)
            continue;
        if (family.applies_to == AppliesTo::sized && !snapshot_->is_sizing)
            continue;
        Samples samples = series_ == 0 ? begin(text, family.name, family.type, family.help)
                                       : Samples{text, family.name};
        while (series_ < snapshot_->series.size()) {
            const Series& series = snapshot_->series[series_++];
            if (!family.covers(series))
                continue;
            samples.labels.clear();
            for (const Label& one : *series.labels)
                append_label(samples.labels, one.key, one.value);
            if (family.applies_to == AppliesTo::sized)
                append_label(samples.labels, "workload_id", sizing_of(series).description->id);
            family.write(samples, series);
            if (text.size() >= target_size)
                return true;
        }
    }
    append_process_metrics(text, *snapshot_, process_);
    return false;
}

} // namespace ts
