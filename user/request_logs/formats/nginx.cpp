// Each site chooses its own log format for nginx, so the two fields are found by their shape. $msec
// is the end of the request, and $request_time is its duration. Both are seconds with 3 decimals.
#include "request_logs/formats/formats.hpp"

#include <algorithm>

namespace ts::request_logs {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view hint =
    "Add msec=$msec rt=$request_time to nginx's log_format. For ingress-nginx, add them to "
    "log-format-upstream in its ConfigMap. In a JSON format, use the keys msec and request_time.";

constexpr std::size_t decimals = 3;
constexpr std::size_t msec_length = std::string_view("1772366650.123").size();

bool is_seconds(std::string_view text) {
    if (text.size() < decimals + 2 || text[text.size() - decimals - 1] != '.')
        return false;
    return static_cast<std::size_t>(std::ranges::count_if(text, is_digit)) == text.size() - 1;
}

bool is_msec(std::string_view text) {
    return text.size() == msec_length && is_seconds(text);
}

bool names_request_time(std::string_view label) {
    return is_name(label, "rt") || is_name(label, "requesttime") || is_name(label, "reqtime");
}

// Returns whether the label is one that sites give to another of nginx's durations.
bool names_other_time(std::string_view label) {
    return label.starts_with('u') || label.starts_with('U') || label.starts_with("conn");
}

// A client can put a number into a quoted field, such as its user agent. So only the most
// trustworthy form that the file uses is read. These are in rising order of trust.
enum class Form : std::uint8_t { none, quoted, other_label, bare, known_label };
constexpr std::size_t form_count = 5;

// This holds the value that a line has for one field in each form.
using Candidates = std::array<std::string_view, form_count>;

struct Fields {
    Candidates msec;
    Candidates request_time;

    void add(std::string_view label, std::string_view number, bool is_quoted) {
        const bool is_time = is_msec(number);
        if (!is_time && names_other_time(label))
            return;
        Form form = is_quoted ? Form::quoted : Form::bare;
        if (!label.empty())
            form = (is_time ? is_name(label, "msec") : names_request_time(label))
                       ? Form::known_label
                       : Form::other_label;
        // $request_time includes the times of the upstream server, so it is the largest duration.
        // In the same way, $msec is later than a time that a load balancer put in a header.
        std::string_view& kept = (is_time ? msec : request_time)[static_cast<std::size_t>(form)];
        if (std::pair(number.size(), number) > std::pair(kept.size(), kept))
            kept = number;
    }
};

constexpr auto ends_word = [] {
    std::array<bool, 256> table{};
    for (const char letter : std::string_view(" \t|,;[]()=:\""))
        table[static_cast<unsigned char>(letter)] = true;
    return table;
}();

// A field is `0.012`, `"0.012"`, `rt=0.012`, `rt="0.012"` or `request_time: 0.012`. nginx escapes
// the quotation marks inside a value.
Fields fields_of(std::string_view line) {
    Fields fields;
    std::string_view label;
    for (std::size_t start = 0; start < line.size();) {
        const bool is_quoted = line[start] == '"';
        std::size_t end = start;
        if (is_quoted) {
            end = line.find('"', ++start);
            while (end != std::string_view::npos && line[end - 1] == '\\' && line[end - 2] != '\\')
                end = line.find('"', end + 1);
            end = std::min(end, line.size());
        } else {
            while (end < line.size() && !ends_word[static_cast<unsigned char>(line[end])])
                ++end;
        }
        std::string_view word = line.substr(start, end - start);
        const char after = end < line.size() ? line[end] : ' ';
        start = end + (after == '"' && !is_quoted ? 0 : 1);
        if (word.empty() && !is_quoted)
            continue;
        if (word.ends_with('s') && is_seconds(word.substr(0, word.size() - 1)))
            word.remove_suffix(1);
        if (is_seconds(word))
            fields.add(label, word, is_quoted);
        const bool is_label = (after == '=' || after == ':') && !is_digit(word.front());
        label = is_label ? word : "";
    }
    return fields;
}

struct FormCounts {
    std::array<std::size_t, form_count> lines{};

    void add(const Candidates& candidates) {
        for (std::size_t form = 0; form < form_count; ++form)
            lines[form] += candidates[form].empty() ? 0 : 1;
    }

    // A form must be in at least half as many lines as the most common form.
    [[nodiscard]] Form best() const {
        const std::size_t most = std::ranges::max(lines);
        for (std::size_t form = form_count - 1; form > 0; --form) {
            if (most > 0 && 2 * lines[form] >= most)
                return static_cast<Form>(form);
        }
        return Form::none;
    }
};

// Returns whether the line has a request, as in `"GET / HTTP/1.1" 200`.
bool has_request(std::string_view line) {
    const std::size_t protocol = line.find(" HTTP/");
    return protocol != std::string_view::npos && line.find('"', protocol) != std::string_view::npos;
}

Reader refuse_missing(bool has_msec, bool has_request_time) {
    const std::string no_duration = "does not say how long each request took";
    const std::string no_time = "has no time that is finer than a second, so it cannot show "
                                "whether a request met a stall";
    return {LogFormat::nginx, hint,
            refusal(has_msec           ? no_duration
                    : has_request_time ? no_time
                                       : no_duration + ", and it " + no_time)};
}

void add(std::string_view msec, std::string_view request_time, const NameViews& names,
         Collector& collector) {
    if (msec.empty())
        return collector.skip("has no $msec");
    if (request_time.empty())
        return collector.skip("has no $request_time");
    collector.add({.end = parse_time(msec, 1s), .latency = parse_amount(request_time, 1s)},
                  Side::server, names);
}

std::optional<Reader> recognise_text(const Sample& sample) {
    FormCounts msec_forms;
    FormCounts request_time_forms;
    bool has_spaces = false;
    for (std::string_view line : sample.lines) {
        take_kubernetes_prefix(line);
        const Fields fields = fields_of(line);
        has_spaces |= !std::ranges::all_of(fields.msec, &std::string_view::empty) &&
                      line.find(' ') != std::string_view::npos;
        msec_forms.add(fields.msec);
        request_time_forms.add(fields.request_time);
    }
    const Form msec = msec_forms.best();
    const Form request_time = request_time_forms.best();
    if (msec == Form::none || request_time == Form::none) {
        if (std::ranges::none_of(sample.lines, has_request))
            return std::nullopt;
        return refuse_missing(msec != Form::none, request_time != Form::none);
    }
    // In a table with no known header, the time could be a start, and the unit could be another.
    if (msec != Form::known_label && request_time != Form::known_label && !has_spaces)
        return std::nullopt;
    return Reader{LogFormat::nginx, hint, [=](Lines& lines, Collector& collector) {
                      collector.for_each_line(lines, [&](std::string_view line) {
                          const NameViews names = take_kubernetes_prefix(line);
                          const Fields fields = fields_of(line);
                          add(fields.msec[static_cast<std::size_t>(msec)],
                              fields.request_time[static_cast<std::size_t>(request_time)], names,
                              collector);
                      });
                  }};
}

class NginxJson : public JsonReader {
public:
    NginxJson(Collector& collector, std::string msec_key, std::string request_time_key)
        : collector_(collector), msec_key_(std::move(msec_key)),
          request_time_key_(std::move(request_time_key)) {}

    void on_value(const JsonPath& path, std::string_view text) override {
        if (path.last() == msec_key_)
            msec_ = text;
        else if (path.last() == request_time_key_)
            request_time_ = text;
    }
    void on_object_end(const JsonPath& path) override {
        if (path.size() > 0)
            return;
        add(msec_, request_time_, line_names, collector_);
        on_damage();
    }
    void on_damage() override {
        msec_.clear();
        request_time_.clear();
    }

private:
    Collector& collector_;
    std::string msec_key_;
    std::string request_time_key_;
    std::string msec_;
    std::string request_time_;
};

// Returns the key of the first field that is named in the usual way, or else has the usual shape.
std::string key_of(const Sample& sample, bool (*is_named)(std::string_view key),
                   bool (*has_shape)(const JsonField& field)) {
    const std::vector<JsonField>& fields = sample.json_fields;
    auto found = std::ranges::find_if(fields, is_named, &JsonField::key);
    if (found == fields.end())
        found = std::ranges::find_if(fields, has_shape);
    return found == fields.end() ? "" : found->key;
}

std::optional<Reader> recognise_json(const Sample& sample) {
    constexpr std::array own_keys{"msec",      "requesttime",   "remoteaddr",   "requesturi",
                                  "timelocal", "bodybytessent", "httpuseragent"};
    if (std::ranges::none_of(own_keys, [&](const char* name) { return sample.has_key(name); }))
        return std::nullopt;
    const std::string msec = key_of(
        sample, [](std::string_view key) { return is_name(key, "msec"); },
        [](const JsonField& field) { return is_msec(field.value); });
    const std::string request_time = key_of(sample, names_request_time, [](const JsonField& field) {
        return is_seconds(field.value) && !is_msec(field.value) && !names_other_time(field.key);
    });
    if (msec.empty() || request_time.empty())
        return refuse_missing(!msec.empty(), !request_time.empty());
    return Reader{LogFormat::nginx, hint, json_read_by<NginxJson>(msec, request_time)};
}

} // namespace

std::optional<Reader> recognise_nginx(const Sample& sample) {
    if (std::optional<Reader> reader = recognise_json(sample))
        return reader;
    // A text log can have a few lines of JSON from another program.
    const auto is_json = [](std::string_view line) {
        return line.find("\":") != std::string_view::npos;
    };
    const auto json_lines = static_cast<std::size_t>(std::ranges::count_if(sample.lines, is_json));
    return !sample.json_fields.empty() && 4 * json_lines > sample.lines.size()
               ? std::nullopt
               : recognise_text(sample);
}

} // namespace ts::request_logs
