// Envoy, and so Istio, gives each request's start, and its duration in milliseconds.
#include "request_logs/formats/formats.hpp"

#include <algorithm>

namespace ts::request_logs {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view hint =
    "Use the default access log format of Envoy or Istio. As JSON, it needs the keys "
    "\"start_time\": \"%START_TIME%\" and \"duration\": \"%DURATION%\".";

struct Entry {
    Timing timing;
    bool is_connection = false; // The TCP proxy logs whole connections.
    std::string_view cluster;
    NameViews names;
};

// Istio names a cluster like "outbound|8080||cart.shop.svc.cluster.local". An outbound line is
// written by the caller's sidecar, so the pod that it names is not the one that served the request.
void add(const Entry& entry, Collector& collector) {
    if (entry.is_connection)
        return collector.leave_out("TCP connection");
    if (entry.cluster.starts_with("outbound|")) {
        const std::string_view host = entry.cluster.substr(entry.cluster.rfind('|') + 1);
        const bool is_service = host.find(".svc.") != std::string_view::npos;
        collector.add(entry.timing, Side::client,
                      {.service = is_service ? host.substr(0, host.find('.')) : "external"});
    } else if (entry.cluster == "PassthroughCluster" || entry.cluster == "BlackHoleCluster") {
        collector.add(entry.timing, Side::client, {.service = "external"});
    } else {
        collector.add(entry.timing, Side::server, entry.names);
    }
}

std::string_view take_field(std::string_view& text) {
    while (text.starts_with(' '))
        text.remove_prefix(1);
    const std::size_t closing = text.starts_with('"') ? text.find('"', 1) : 0;
    const std::string_view field = text.substr(0, text.find(' ', closing));
    text.remove_prefix(field.size());
    return field;
}

bool is_number(std::string_view field) {
    return !field.empty() && is_digit(field.front()) &&
           std::ranges::all_of(field, [](char one) { return is_digit(one) || one == '.'; });
}

// Istio puts the cluster after the last quoted field. The fields that a client chooses come before.
std::string_view cluster_in(std::string_view rest) {
    rest.remove_prefix(rest.rfind('"') + 1);
    return take_field(rest);
}

// A line starts with `[START] "METHOD PATH PROTOCOL" STATUS FLAGS`. What comes next depends on the
// version, but the first three numbers in a row are the bytes in, the bytes out and the duration.
std::optional<Entry> parse_line(std::string_view line) {
    Entry entry;
    entry.names = take_kubernetes_prefix(line);
    const std::size_t time_end = line.starts_with('[') ? line.find("] \"") : std::string_view::npos;
    if (time_end == std::string_view::npos)
        return std::nullopt;
    entry.timing.start = parse_time(line.substr(1, time_end - 1));
    line.remove_prefix(time_end + 3);
    entry.is_connection = line.starts_with("- - -\"");
    // The path can hold a quotation mark, but no space.
    const std::size_t path_end = line.find(' ', line.find(' ') + 1);
    const std::size_t request_end = line.find("\" ", path_end);
    if (!entry.timing.start || request_end == std::string_view::npos)
        return std::nullopt;
    line.remove_prefix(request_end + 2);
    take_field(line);
    // nginx can start a line in the same way, but it has a number in place of the flags.
    if (is_number(take_field(line)))
        return std::nullopt;
    for (int numbers = 0; !line.empty() && !entry.timing.latency;) {
        const std::string_view field = take_field(line);
        numbers = is_number(field) ? numbers + 1 : 0;
        // A number at the very end of a line could have been cut short.
        if (numbers == 3 && !line.empty())
            entry.timing.latency = parse_amount(field, 1ms);
    }
    entry.cluster = cluster_in(line);
    return entry;
}

void read_text(Lines& lines, Collector& collector) {
    collector.for_each_line(lines, [&](std::string_view line) {
        if (const std::optional<Entry> entry = parse_line(line))
            add(*entry, collector);
        else
            collector.skip("is not an access log entry");
    });
}

class EnvoyJson : public JsonReader {
public:
    explicit EnvoyJson(Collector& collector) : collector_(collector) {}

    void on_value(const JsonPath& path, std::string_view text) override {
        if (path.size() != 1)
            return;
        const std::string_view key = path.last();
        if (text == "-")
            text = {};
        if (is_name(key, "starttime"))
            entry_.timing.start = parse_time(without_brackets(text));
        else if (is_name(key, "duration"))
            entry_.timing.latency = parse_amount(text, 1ms);
        else if (is_name(key, "method"))
            entry_.is_connection = text.empty();
        else if (is_name(key, "upstreamcluster"))
            entry_.cluster = cluster_.assign(text);
        else if (is_name(key, "podname"))
            entry_.names.pod = pod_.assign(text);
        else if (is_name(key, "podnamespace"))
            entry_.names.k8s_namespace = namespace_.assign(text);
    }
    void on_object_end(const JsonPath& path) override {
        if (path.size() > 0)
            return;
        if (entry_.names.pod.empty())
            entry_.names.pod = line_names.pod;
        add(std::exchange(entry_, {}), collector_);
    }
    void on_damage() override { entry_ = {}; }

private:
    static std::string_view without_brackets(std::string_view text) {
        return text.starts_with('[') && text.ends_with(']') ? text.substr(1, text.size() - 2)
                                                            : text;
    }

    Collector& collector_;
    Entry entry_;
    std::string cluster_;
    std::string pod_;
    std::string namespace_;
};

} // namespace

std::optional<Reader> recognise_envoy(const Sample& sample) {
    // Other programs also log a start and a duration, in other units.
    const auto has_key = [&](std::string_view name) { return sample.has_top_level_key(name); };
    constexpr std::array own_keys{"responseflags", "responsecode", "upstreamcluster",
                                  "upstreamhost"};
    if (has_key("starttime") && std::ranges::any_of(own_keys, has_key) &&
        (has_key("duration") || has_key("responseflags")) && !has_key("durationms"))
        return Reader{LogFormat::envoy, hint, json_read_by<EnvoyJson>()};
    if (std::ranges::any_of(sample.lines, [](std::string_view line) {
            const std::optional<Entry> entry = parse_line(line);
            return entry && entry->timing.latency;
        }))
        return Reader{LogFormat::envoy, hint, read_text};
    return std::nullopt;
}

} // namespace ts::request_logs
