#include "serve/metrics/exposition.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/enum_names.hpp"

#include <numeric>

namespace ts {
namespace {

using namespace std::chrono_literals;

void append_label(std::string& text, std::string_view key, std::string_view value) {
    text.append(text.empty() ? "" : ",").append(key).append("=\"");
    for (const char byte : value) {
        if (byte == '\\' || byte == '"' || byte == '\n')
            text += '\\';
        text += byte == '\n' ? 'n' : byte;
    }
    text += '"';
}

std::string label(std::string_view key, std::string_view value) {
    std::string text;
    append_label(text, key, valid_utf8(value));
    return text;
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

    template <const Bounds& bounds> void put(const Histogram& tally) const {
        static const std::vector<std::string> names = [] {
            std::vector<std::string> all;
            for (const double bound : bounds)
                all.push_back(label("le", format("{}", bound)));
            all.push_back(label("le", "+Inf"));
            return all;
        }();
        std::uint64_t count = 0;
        for (std::size_t i = 0; i < names.size(); ++i)
            put(count += tally.counts[i], names[i], "_bucket");
        put(tally.sum, {}, "_sum");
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

enum class Of : std::uint8_t { all, own_rows, limited, present };

struct Family {
    const char* name;
    const char* type;
    const char* help;
    Of of;
    void (*write)(const Samples&, const Series&);

    [[nodiscard]] bool covers(const Series& series) const {
        if (of == Of::limited)
            return series.limit && series.limit->quota;
        return of == Of::all || (of == Of::present ? series.limit.has_value() : series.has_stalls);
    }
};

using To = const Samples&;
using One = const Series&;
constexpr Family families[] = {
    {"throttlescope_stall_duration_seconds", "histogram",
     "Length of stalls. In a stall, the CPU limit keeps at least one thread off a CPU.",
     Of::own_rows, [](To to, One one) { to.put<length_bounds>(one.counts.stalls); }},
    {"throttlescope_stop_duration_seconds", "histogram",
     "Length of freezes. A freeze is a part of a stall in which no thread of the group runs.",
     Of::own_rows, [](To to, One one) { to.put<length_bounds>(one.counts.freezes); }},
    {"throttlescope_period_use_ratio", "histogram",
     "CPU time used in a period, divided by the quota.", Of::own_rows,
     [](To to, One one) { to.put<use_bounds>(one.counts.period_use); }},
    {"throttlescope_stalled_seconds_total", "counter", "Wall-clock time spent in stalls.",
     Of::own_rows, [](To to, One one) { to.put(one.counts.stalled); }},
    {"throttlescope_frozen_seconds_total", "counter", "Wall-clock time spent in freezes.",
     Of::own_rows, [](To to, One one) { to.put(one.counts.frozen); }},
    {"throttlescope_cpu_usage_seconds_total", "counter", "CPU time used by the group.",
     Of::own_rows, [](To to, One one) { to.put(one.counts.usage); }},
    {"throttlescope_periods_total", "counter",
     "Periods by kind: ok, exhausted (the quota ran out) or starved (quota was left unused on "
     "other CPUs).",
     Of::own_rows, [](To to, One one) { to.put_kinds<PeriodKind>(one.counts.periods); }},
    {"throttlescope_grants_total", "counter",
     "Transfers of runtime between the group's quota pool and a CPU.", Of::own_rows,
     [](To to, One one) { to.put_kinds<GrantKind>(one.counts.grants); }},
    {"throttlescope_limit_cores", "gauge",
     "The CPU limit in cores, which is the quota divided by the period.", Of::limited,
     [](To to, One one) { to.put(ratio(one.limit->quota.value_or(0s), one.limit->period)); }},
    {"throttlescope_limit_period_seconds", "gauge", "The period of the CPU limit.", Of::limited,
     [](To to, One one) { to.put(one.limit->period); }},
    {"throttlescope_limit_burst_seconds", "gauge",
     "The maximum unused quota that the group may save for later periods.", Of::limited,
     [](To to, One one) { to.put(one.limit->burst); }},
    {"throttlescope_peak_runnable_threads", "gauge",
     "The highest number of threads seen runnable at once, in about the last minute.", Of::present,
     [](To to, One one) { to.put(std::uint64_t{one.peak_runnable}); }},
    {"throttlescope_cfs_periods_total", "counter", "Increase of nr_periods in cpu.stat.", Of::all,
     [](To to, One one) {
         to.put(std::reduce(one.counts.periods.begin(), one.counts.periods.end()));
     }},
    {"throttlescope_cfs_throttled_periods_total", "counter",
     "Increase of nr_throttled in cpu.stat.", Of::all,
     [](To to, One one) { to.put(one.counts.throttled_periods); }},
    {"throttlescope_cfs_throttled_seconds_total", "counter",
     "Increase of the throttled time in cpu.stat, which is a sum over CPUs.", Of::all,
     [](To to, One one) { to.put(one.counts.kernel_time); }},
};

void append_flight(std::string& text, const FlightStats& flight) {
    const Samples traces = begin(text, "throttlescope_flight_traces_total", "counter",
                                 "Traces that the flight recorder tried to write, by result.");
    traces.put(flight.written, label("result", "written"));
    traces.put(flight.failed, label("result", "failed"));
    begin(text, "throttlescope_flight_held_back_total", "counter",
          "Times that a trigger was met but ignored because of a cool-down.")
        .put(flight.held_back);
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

void append_own(std::string& text, const MetricsSnapshot& readings, const ProcessStats& own) {
    begin(text, "throttlescope_build_info", "gauge",
          "The version of throttlescope, and the kernel that it traces.")
        .put(1.0, join({label("version", own.version), label("kernel", readings.host.kernel),
                        label("model", name_of(readings.host.model))},
                       ","));
    begin(text, "throttlescope_groups", "gauge", "Number of groups being traced.")
        .put(readings.groups);
    begin(text, "throttlescope_overflowed_groups_total", "counter",
          "Groups beyond --max-groups, which share the series with overflow=\"true\".")
        .put(readings.overflowed);
    const Samples lost =
        begin(text, "throttlescope_lost_total", "counter",
              "Data that the tracer lost. While this rises, the other metrics are too low.");
    lost.put(readings.lost.events, label("what", "events"));
    lost.put(readings.lost.groups, label("what", "groups"));
    lost.put(readings.lost.probe_misses, label("what", "probe_misses"));
    begin(text, "throttlescope_last_render_seconds", "gauge",
          "Time that it took to render the last complete scrape.")
        .put(own.last_render);
    if (own.probe_time)
        begin(text, "throttlescope_probe_cpu_seconds_total", "counter",
              "CPU time spent in the probes while kernel.bpf_stats_enabled was 1.")
            .put(*own.probe_time);
    begin(text, "process_cpu_seconds_total", "counter",
          "CPU time of the tracer, without its probes.")
        .put(own.cpu_time);
    begin(text, "process_resident_memory_bytes", "gauge", "Resident memory of the tracer.")
        .put(own.resident_bytes);
    begin(text, "process_start_time_seconds", "gauge",
          "Start time of the tracer, in seconds since the Unix epoch.")
        .put(own.started.time_since_epoch());
    if (own.flight)
        append_flight(text, *own.flight);
}

} // namespace

MetricsText::MetricsText(std::shared_ptr<const MetricsSnapshot> readings, ProcessStats own)
    : readings_(std::move(readings)), own_(std::move(own)) {}

bool MetricsText::append(std::string& text, std::size_t bytes) {
    const std::size_t enough = text.size() + bytes;
    for (; family_ < std::size(families); ++family_, series_ = 0) {
        const Family& family = families[family_];
        Samples samples = series_ == 0 ? begin(text, family.name, family.type, family.help)
                                       : Samples{text, family.name};
        while (series_ < readings_->series.size()) {
            const Series& series = readings_->series[series_++];
            if (!family.covers(series))
                continue;
            samples.labels.clear();
            for (const Label& one : *series.labels)
                append_label(samples.labels, one.key, one.value);
            family.write(samples, series);
            if (text.size() >= enough)
                return true;
        }
    }
    append_own(text, *readings_, own_);
    return false;
}

} // namespace ts
