#include "prometheus/client.hpp"

#include "base/format.hpp"
#include "base/json_values.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

#include <thread>

namespace ts::prometheus {
namespace {

using namespace std::chrono_literals;
using Problem = Response::Problem;

constexpr int too_many_requests = 429;

// A TooMuchWork is an Error that a smaller query may not get.
struct TooMuchWork : Error {
    explicit TooMuchWork(const std::string& message)
        : Error(ExitStatus::failed, message,
                "Give Prometheus the recording rules of `throttlescope rightsize --print-rules`, "
                "or ask for less with --match 'namespace=\"NAME\"'.") {}
};

std::string excerpt_of(std::string_view text) {
    constexpr std::size_t max_bytes = 300;
    return printable(trim(text).substr(0, max_bytes));
}

// Prometheus, Thanos, Mimir and VictoriaMetrics each have their own words for their limits.
bool is_too_much_work(int status, const std::string& reason) {
    const auto mentions = [&](std::string_view words) {
        return lower_case(reason).find(words) != std::string::npos;
    };
    return status == 504 || mentions("timed out") || mentions("deadline exceeded") ||
           mentions("too many samples") || (mentions("exceed") && status != too_many_requests);
}

std::string hint_for(const Response& response) {
    if (response.status == 401 || response.status == 403)
        return "Give a bearer token with --token-file. Mimir needs --header 'X-Scope-OrgID: "
               "TENANT'.";
    if (response.status / 100 == 3)
        return format("It redirects to {}. Redirects are not followed, so use the final address.",
                      quote(response.location.substr(0, response.location.find('?'))));
    if (response.status == 404 || response.status == 405 || response.status == 200)
        return "Check the URL. It must include the path before /api/v1, which is /prometheus for "
               "Mimir.";
    return {};
}

struct Sample {
    double time = NAN;
    double value = NAN;
};

Sample sample_in(const JsonValue& pair) {
    if (!pair.IsArray() || pair.Size() != 2 || !pair[0].IsNumber())
        return {};
    return {pair[0].GetDouble(), to_integer<double>(text_of(pair[1])).value_or(NAN)};
}

std::vector<Label> labels_in(const JsonValue& object) {
    std::vector<Label> labels;
    for (const auto& label : object.GetObject())
        labels.push_back({std::string(text_of(label.name)), std::string(text_of(label.value))});
    return labels;
}

} // namespace

// The document's strings point into the text.
struct Client::Answer {
    std::unique_ptr<std::string> text;
    rapidjson::Document document;

    [[nodiscard]] const JsonValue& result() const { return member(document, "data", "result"); }
};

std::string_view Series::label(std::string_view key) const {
    const auto found = std::ranges::find(labels, key, &Label::key);
    return found != labels.end() ? std::string_view(found->value) : "";
}

Client::Answer Client::ask(std::string_view path, std::vector<Label> form) {
    const Duration timeout = http_.connection().timeout;
    form.push_back({"timeout", format("{}ms", std::max<std::int64_t>(timeout / 1ms, 1))});
    form.push_back({"partial_response", "false"}); // Only Thanos knows this.
    Response response = http_.post(path, form);
    for (Duration pause = 1s; response.status == too_many_requests && pause <= 8s; pause *= 2) {
        std::this_thread::sleep_for(pause);
        response = http_.post(path, form);
    }
    if (response.problem == Problem::timed_out)
        throw TooMuchWork(format("{} did not answer within {}", url(), format_duration(timeout)));
    if (response.problem == Problem::too_large)
        throw TooMuchWork(format("the answer of {} is larger than {}", url(),
                                 format_bytes(HttpClient::max_body_bytes)));
    if (response.problem == Problem::broken)
        throw Error(
            ExitStatus::failed,
            format("{} closed the connection before it had sent a whole HTTP answer", url()),
            http_.connection().url.is_https ? "" : "The server may need https://.");

    const std::string start = excerpt_of(response.body);
    Answer answer{std::make_unique<std::string>(std::move(response.body)), {}};
    answer.document.ParseInsitu<rapidjson::kParseIterativeFlag>(answer.text->data());
    if (response.status != 200 || text_of(member(answer.document, "status")) != "success") {
        const std::string_view error = text_of(member(answer.document, "error"));
        const std::string reason =
            !error.empty() ? excerpt_of(error)
            : response.status == 200 || start.starts_with('<') || start.empty()
                ? "the answer is not that of the Prometheus API"
                : start;
        const std::string message =
            format("{} answered with HTTP status {}: {}", url(), response.status, reason);
        if (is_too_much_work(response.status, reason))
            throw TooMuchWork(message);
        throw Error(ExitStatus::failed, message, hint_for(response));
    }
    for (const JsonValue& warning : elements_of(member(answer.document, "warnings"))) {
        // Some versions of Prometheus list remarks about the style of a query here too.
        if (!text_of(warning).starts_with("PromQL info:"))
            warnings_.insert(excerpt_of(text_of(warning)));
    }
    if (member(answer.document, "isPartial").IsTrue()) // Only VictoriaMetrics sends this.
        warnings_.insert("some of the storage nodes did not answer");
    if (!answer.result().IsArray())
        throw Error(ExitStatus::failed, format("the answer of {} has no result", url()));
    return answer;
}

std::int64_t Client::now() {
    const Answer answer = ask("/api/v1/query", {{"query", "vector(time())"}});
    const std::span<const JsonValue> result = elements_of(answer.result());
    const double time = result.empty() ? NAN : sample_in(member(result.front(), "value")).time;
    if (!(time >= 0 && time <= 9e9))
        throw Error(ExitStatus::failed, format("{} did not say what time it is", url()));
    return static_cast<std::int64_t>(time);
}

void Client::query(const std::string& expression, const Steps& steps, const Visit& visit) {
    std::vector<std::pair<std::size_t, std::size_t>> parts{{0, steps.count}};
    while (!parts.empty()) {
        const auto [from, to] = parts.back();
        parts.pop_back();
        try {
            query_part(expression, steps, from, to, visit);
        } catch (const TooMuchWork&) {
            if (to - from == 1)
                throw;
            parts.emplace_back(from, (from + to) / 2);
            parts.emplace_back((from + to) / 2, to);
        }
    }
}

void Client::query_part(const std::string& expression, const Steps& all, std::size_t from,
                        std::size_t to, const Visit& visit) {
    // A query frontend may move a range to whole steps, but it never moves a single time.
    const bool is_instant = to - from == 1;
    std::vector<Label> form{{"query", expression},
                            {is_instant ? "time" : "start", std::to_string(all.time_of(from))}};
    if (!is_instant) {
        form.push_back({"end", std::to_string(all.time_of(to - 1))});
        form.push_back({"step", std::to_string(all.spacing)});
    }
    const Answer answer = ask(is_instant ? "/api/v1/query" : "/api/v1/query_range", form);
    for (const JsonValue& one : elements_of(answer.result())) {
        const JsonValue& values = member(one, is_instant ? "value" : "values");
        if (!member(one, "metric").IsObject() || !values.IsArray())
            throw Error(ExitStatus::failed, format("the answer of {} has a damaged series", url()));
        Series series{labels_in(member(one, "metric")), {}};
        const auto add = [&](const JsonValue& pair) {
            const auto [time, value] = sample_in(pair);
            const double step = std::ceil(
                (time - static_cast<double>(all.first)) / static_cast<double>(all.spacing) - 1e-6);
            if (std::isfinite(value) && step >= static_cast<double>(from) &&
                step < static_cast<double>(to))
                series.points.push_back({static_cast<std::size_t>(step), value});
        };
        if (is_instant)
            add(values);
        else
            std::ranges::for_each(elements_of(values), add);
        visit(series);
    }
}

} // namespace ts::prometheus
