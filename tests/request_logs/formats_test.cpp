#include "base/format.hpp"
#include "request_logs/logs.hpp"

namespace ts::request_logs {
namespace {

using testing::AllOf;

// Most logs here hold one request, which starts 100 ms after noon and takes 25 ms.
void expect_the_request(const std::string& text, Side side) {
    SCOPED_TRACE(text.substr(0, 500));
    const RequestLog log = log_of(text);
    EXPECT_THAT(requests_in(log), ElementsAre(Logged(100ms, 25ms)));
    EXPECT_EQ(std::ranges::find_if(log.origins, &Origin::used)->side, side);
    EXPECT_EQ(text_of(log.messages, true), "");
}

std::string refusal_of(const std::string& text) {
    return error_text([&] { log_of(text); }, ExitStatus::failed);
}

std::string sample(const std::string& name) {
    return std::filesystem::path(SAMPLES_DIR) / name;
}

TEST(PlainLog, AnyTwoOfTheStartTheEndAndTheLatencyAreEnough) {
    for (const char* text : {"start_unix_ms,latency_ms\n1772366400100,25\n",
                             "end_unix_s,latency_us\n1772366400.125,25000",
                             "start_unix_ns,end_unix_us\n1772366400100000000,1772366400125000\n",
                             "started_at,duration_s\n2026-03-01T13:00:00.1+01:00,0.025\n",
                             R"({"start_unix_ms": 1772366400100, "latency_ns": 25e6})"})
        expect_the_request(text, Side::client);
}

TEST(PlainLog, ATableAsPeopleSaveItGivesTheSameRequest) {
    for (const char* text :
         {"\xef\xbb\xbfstart_unix_ms,latency_ms\r\n1772366400100,25\r\n",
          "start_unix_ms,latency_ms\r1772366400100,25\r",
          "sep=;\nLoad test\n\nLatency (s);Status;Start Unix MS\n;;\n0,025;200;1772366400100,0\n",
          "STARTUNIXMS\tupstream_latency_ms\tLatency [µs]\n1772366400100\t7\t25000\n",
          "note,start_unix_ms,latency_ms\n\"two\nlines, \"\"quoted\"\"\", 1772366400100 , 25\n",
          "start_unix_ms,latency_us\n\"1,772,366,400,100\",\"25,000\"\nstart_unix_ms,latency_us\n"})
        expect_the_request(text, Side::client);
}

TEST(PlainLog, AHeaderThatLeavesADoubtIsRefused) {
    EXPECT_THAT(refusal_of("start_unix_ms,latency\n1772366400100,25\n"),
                HasSubstr("'latency', whose name does not give a unit"));
    EXPECT_THAT(refusal_of("timestamp,latency_ms\n1772366400100,25\n"),
                HasSubstr("whether it is the start or the end"));
    EXPECT_THAT(refusal_of("start_unix_ms,status\n1772366400100,200\n"),
                HasSubstr("no column for the latency"));
    EXPECT_THAT(refusal_of("start_ms,latency_ms,elapsed_ms\n1772366400100,2,3\n"),
                HasSubstr("two columns"));
    EXPECT_THAT(refusal_of("start_unix_ms\tlatency_ms\n1772366400100\t1,234\n"),
                HasSubstr("either decimals or thousands"));
}

TEST(PlainLog, SkippedLinesAreCountedAndTheFirstIsExplainedWithoutItsText) {
    const RequestLog log = log_of("start_unix_ms,latency_ms\n1772366400100,25\n\n"
                                  "1772366400200,/secret\n1772366400300,-4\n1772366400400,2,5\n" +
                                  std::string(3U << 20U, '7') + "\n1772366400500,5\n");
    EXPECT_THAT(requests_in(log), ElementsAre(Logged(100ms, 25ms), Logged(500ms, 5ms)));
    EXPECT_THAT(text_of(log.messages), AllOf(HasSubstr("skipped 4 lines"), Not(HasSubstr("secret")),
                                             HasSubstr("line 4 has no valid duration")));
}

TEST(PlainLog, AnOpenQuotationMarkCannotSwallowTheRestInSilence) {
    EXPECT_THAT(refusal_of("start_unix_ms,latency_ms\n1772366400100,25\n\"1772366400200,1\n"
                           "1772366400300,1\n"),
                HasSubstr("on line 3 that is not closed"));
}

TEST(PlainLog, TimesWithNoZoneOrWithCoarseStepsGetAWarning) {
    EXPECT_THAT(text_of(log_of("start,latency_ms\n2026-03-01 12:00:00.1,25\n").messages, true),
                HasSubstr("read as UTC"));
    std::string text = "start_unix_ms,latency_ms\n";
    for (int tenth = 0; tenth < 100; ++tenth)
        text += format("17723664{:03}00,25\n", tenth);
    EXPECT_THAT(text_of(log_of(text).messages, true), HasSubstr("multiple of 100 ms"));
}

TEST(PlainLog, TooManyPodsAreRefused) {
    std::string text = "start_unix_ms,latency_ms,pod\n";
    for (int pod = 0; pod < 20'000; ++pod)
        text += format("1772366400100,25,pod-{}\n", pod);
    EXPECT_EQ(log_of(text).origins.size(), 20'000);
    EXPECT_THAT(refusal_of(text + "1772366400100,25,last\n"), HasSubstr("more than 20000"));
}

TEST(NginxLog, TheTwoFieldsAreFoundInAnyPositionAndWithAnyLabel) {
    for (const char* text :
         {R"(1772366400.125 0.025)",
          R"(::1 - - [01/Mar/2026:12:00:00 +0000] "GET / HTTP/1.1" 200 0.024 0.025 1772366400.125)",
          R"([1772366400.125] "GET /9.000 HTTP/2.0" 200 "a 9.000 rt=8.000" "7.000" 0.025)",
          R"(ts=1772366400.125 "GET / HTTP/1.1" urt="0.026" rt="0.025" connection_time=9.000)",
          R"(1772366400.125 0.025 "GET / HTTP/1.1" "agent,start,end,")",
          R"("1772366400.125"|"0.025"|"GET / HTTP/1.1")", "msec:1772366400.125\treqtime:0.025",
          R"([2026-03-01T12:00:00+00:00] "GET / HTTP/1.1" 200 5 6 7 0.025s 1772366400.125)",
          "2026-03-01T12:00:00.125999999Z stdout F 1772366400.125 0.025",
          R"({"upstream_time":"0.026","ts":1772366400.125,"remote_addr":"::1","took":"0.025"})"})
        expect_the_request(text, Side::server);
}

TEST(NginxLog, TheDefaultFormatsAreRefusedWithWhatToAdd) {
    EXPECT_THAT(
        error_text([] { read_logs({sample("nginx-combined.log")}, {}); }, ExitStatus::failed),
        AllOf(HasSubstr("how long each request took"), HasSubstr("msec=$msec rt=$request_time")));
    EXPECT_THAT(
        refusal_of(R"(::1 - - [01/Mar/2026:12:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" "curl" 80 )"
                   R"(0.025 [shop-cart-80] [] 192.0.2.9:80 5 0.024 200 5f0c)"),
        AllOf(HasSubstr("finer than a second"), HasSubstr("log-format-upstream"),
              Not(HasSubstr("how long"))));
}

TEST(EnvoyLog, EachVersionOfTheDefaultFormatIsRead) {
    const std::string start = R"([2026-03-01T12:00:00.100Z] "GET /a"b HTTP/1.1" 200 )";
    for (const char* rest :
         {R"(- 10 20 25 24 "-" "curl" "id" "cart" "192.0.2.9:80")",
          R"(UC "-" "-" 10 20 25 - "-" "curl" "id" "cart" "192.0.2.9:80" inbound|80|http|cart -)",
          R"(- via_upstream - "TLS error: 1 2 3" 10 20 25 24 "-" "a" "id" "c" "h" inbound|80|| -)"})
        expect_the_request(start + rest, Side::server);
    expect_the_request(R"({"start_time":"2026-03-01T12:00:00.100Z","duration":"25",)"
                       R"("method":"GET","response_flags":"-"})",
                       Side::server);
}

TEST(EnvoyLog, OutboundRequestsAreUsedOnlyIfThereAreNoInboundOnes) {
    const auto line = [](const char* request, int duration, const char* cluster) {
        return format(R"([2026-03-01T12:00:00.100Z] "{}" 200 - - - "-" 1 2 {} - "-" "h" {} -)"
                      "\n",
                      request, duration, cluster);
    };
    const char* outbound = "outbound|80||cart.shop.svc.cluster.local";
    expect_the_request(line("GET / HTTP/2", 9, outbound) + line("- - -", 8, "inbound|6379||") +
                           line("GET / HTTP/2", 25, "inbound|80||"),
                       Side::server);
    expect_the_request(line("GET / HTTP/2", 25, outbound), Side::client);
    EXPECT_EQ(log_of(line("GET / HTTP/2", 25, outbound)).origins[0].names.service, "cart");
    EXPECT_THAT(refusal_of(line("- - -", 8, "inbound|6379||")), HasSubstr("1 TCP connection"));
}

TEST(EnvoyLog, ThePrefixOfKubectlNamesThePod) {
    const std::string prefix = "[pod/cart-1/istio-proxy] ";
    for (const char* line :
         {R"([2026-03-01T12:00:00.100Z] "GET / HTTP/1.1" 200 - 1 2 25 - "-")",
          R"({"start_time":"2026-03-01T12:00:00.100Z","duration":25,"response_code":200})"}) {
        const RequestLog log = log_of(format("{0}{1}\n{0}{1}", prefix, line));
        EXPECT_EQ(log.origins.at(0).names, Names{.pod = "cart-1"});
        EXPECT_EQ(log.origins.at(0).requests, 2);
    }
}

constexpr std::string_view otlp_spans = R"("scopeSpans": [{"spans": [
    {"kind": 3, "startTimeUnixNano": "1772366400101000000", "endTimeUnixNano": "1772366400102000000"},
    {"kind": 1, "startTimeUnixNano": "1772366400101000000", "endTimeUnixNano": "1772366400102000000"},
    {"startTimeUnixNano": 1772366400100000000, "endTimeUnixNano": "1772366400125000000",
     "attributes": [{"key": "k8s.pod.name", "value": {"stringValue": "other"}}],
     "kind": "SPAN_KIND_SERVER"}]}])";
constexpr std::string_view otlp_resource = R"("resource": {"attributes": [
    {"value": {"stringValue": "cart-1"}, "key": "k8s.pod.name"},
    {"key": "service.name", "value": {"stringValue": "cart"}}]})";

TEST(Spans, OtlpGivesServerSpansWithTheirResourceInEitherOrder) {
    for (const std::string& members :
         {format("{},{}", otlp_resource, otlp_spans), format("{},{}", otlp_spans, otlp_resource)}) {
        const std::string text = R"({"resourceSpans": [{)" + members + "}]}";
        expect_the_request(text, Side::server);
        EXPECT_EQ(log_of(text).origins.back().names, (Names{.pod = "cart-1", .service = "cart"}));
    }
}

TEST(Spans, AProcessIdOfJaegerHoldsOnlyWithinItsTrace) {
    const auto trace = [](const char* host) {
        return R"({"spans": [{"operationName": "GET", "startTime": 1772366400100000,
                   "duration": 25000, "processID": "p1", "logs": [{"timestamp": 1}],
                   "tags": [{"key": "span.kind", "type": "string", "value": "server"}]}],
                   "processes": {"p1": {"serviceName": "cart",
                                        "tags": [{"key": "hostname", "value": ")" +
               std::string(host) + R"("}]}}})";
    };
    expect_the_request(trace("a"), Side::server);
    const RequestLog log = log_of(R"({"data": [)" + trace("a") + "," + trace("b") + "]}");
    EXPECT_EQ(log.origins.at(0).names, (Names{.host = "a", .service = "cart"}));
    EXPECT_EQ(log.origins.at(1).names, (Names{.host = "b", .service = "cart"}));
}

TEST(Spans, ClientSpansAreUsedIfThereIsNothingElseAndDoNotNameTheirOwnPod) {
    const std::string text = R"([[{"traceId": "a", "id": "b", "kind": "CLIENT", "duration": 25000,
        "timestamp": 1772366400100000, "tags": {"k8s.pod.name": "caller"}}]])";
    expect_the_request(text, Side::client);
    EXPECT_EQ(log_of(text).origins.at(0).names, Names());
}

TEST(Json, ADamagedLineCostsOnlyThatLine) {
    const auto line = [](int ms) {
        return format(R"({{"start_unix_ms":1772366400{},"latency_ms":25}})"
                      "\n",
                      ms);
    };
    const RequestLog log = log_of(line(100) + R"({"start_unix_ms":1772366400200,"latency_ms":)" +
                                  "\n" + line(300) + "starting\n" + std::string(100, '[') + "\n" +
                                  R"({"latency_ms":9})" + "\n" + line(401));
    EXPECT_THAT(requests_in(log),
                ElementsAre(Logged(100ms, 25ms), Logged(300ms, 25ms), Logged(401ms, 25ms)));
    EXPECT_THAT(text_of(log.messages),
                AllOf(HasSubstr("skipped 4 lines"), HasSubstr("line 2 is not valid JSON")));
}

TEST(Json, ADocumentThatStopsEarlyKeepsItsWholeSpansAndSaysSo) {
    const std::string span = R"({"traceId":"a","id":"b","kind":"SERVER","duration":25000,)"
                             R"("timestamp":1772366400100000},)";
    const auto warnings_after = [&](const std::string& rest) {
        const RequestLog log = log_of("[\n  " + span + "\n  " + rest);
        EXPECT_THAT(requests_in(log), ElementsAre(Logged(100ms, 25ms)));
        return text_of(log.messages, true);
    };
    EXPECT_THAT(warnings_after(span.substr(0, 70)), HasSubstr("line 3 ends too early"));
    EXPECT_THAT(warnings_after(std::string(1'000'000, '[')), HasSubstr("more than 64 levels"));
    EXPECT_THAT(warnings_after('"' + std::string(17U << 20U, 'a') + "\"]"), HasSubstr("16 MiB"));
}

TEST(LoadGenerators, K6GivesTheEndAndVegetaGivesTheStart) {
    for (const char* text :
         {R"({"data":{"value":25,"time":"2026-03-01T12:00:00.125Z"},"type":"Point",)"
          R"("metric":"http_req_duration"})",
          "metric_name,timestamp,metric_value\nhttp_req_waiting,1772366400125,9\n"
          "http_req_duration,1772366400125,25.000000\n",
          R"({"code":200,"timestamp":"2026-03-01T12:00:00.1Z","latency":25000000,"bytes_out":0})",
          "1772366400100000000,0,25000000,0,0,\"Get \"\"/\"\": EOF\",,,0\n"})
        expect_the_request(text, Side::client);
}

TEST(RealLogs, K6AgreesWithItsOwnSummary) {
    for (const char* name : {"k6.json.gz", "k6.csv.gz"}) {
        std::vector<Duration> latencies;
        Duration sum{};
        for (const auto& [start, latency] : requests_in(read_logs({sample(name)}, {}))) {
            latencies.push_back(latency);
            sum += latency;
        }
        ASSERT_EQ(latencies.size(), 12) << name;
        // k6 cuts its figures off after two decimals of a millisecond.
        EXPECT_EQ(std::ranges::min(latencies) / 10us, 1562);
        EXPECT_EQ(sum / 12 / 10us, 4351);
        EXPECT_EQ(std::ranges::max(latencies) / 10us, 9969);
    }
}

// The proxy and the server saw each request after k6 had sent it, and before k6 had the reply.
TEST(RealLogs, TheRequestsOfNginxAndOfTheSdkLieWithinThoseOfK6) {
    const std::vector<Logged> outer = requests_in(read_logs({sample("k6.json.gz")}, {}));
    for (const char* name :
         {"nginx-bare.log", "nginx-labelled.log", "nginx.jsonl", "otlp.jsonl", "zipkin.json"}) {
        const RequestLog log = read_logs({sample(name)}, {});
        EXPECT_EQ(log.requests, 12) << name;
        EXPECT_EQ(text_of(log.messages, true), "") << name;
        for (const Logged& inner : requests_in(log))
            EXPECT_TRUE(std::ranges::any_of(outer, [&](const Logged& one) {
                return inner.first > one.first - 2ms && inner.second > 4ms &&
                       inner.first + inner.second < one.first + one.second + 5ms;
            })) << name;
    }
}

TEST(RealLogs, TwoLogsOfTheSameRunGetAWarning) {
    EXPECT_THAT(text_of(read_logs({sample("k6.csv.gz"), sample("otlp.jsonl")}, {}).messages, true),
                HasSubstr("counted twice"));
}

TEST(UnusableLogs, EachGetsItsCauseAndWhatToDo) {
    using namespace std::string_literals;
    const std::tuple<std::string, const char*, const char*> cases[] = {
        {" \n", "is empty", "buffer"},
        {"start_unix_ms,latency_ms\n", "has no request", "start_unix_ms"},
        {"start_ms,latency_ms\n12.5,3\n", "line 2 has no valid Unix time", "RFC 3339"},
        {"start_unix_ms,latency_ms\n1.77237E+12,3\n", "whole seconds", "spreadsheet"},
        {*read_file(sample("k6-seconds.csv")), "whole seconds", "K6_CSV_TIME_FORMAT=unix_micro"},
        {*read_file(sample("hey.csv")), "no absolute time", "--requests"},
        {"\xff\xfes\0t\0a\0r\0t\0"s, "UTF-16", "iconv"},
        {"\xff\x9a\x7f\x03\x01\x01\x06Result\x01\xff\x80", "binary format", "vegeta encode"},
        {"\n\x8f\x02\n\x1c\n\x1a\n\x0cservice.name", "protobuf", "format: json"},
        {"BZh91AY&SY", "is not text", "bzip2"},
        {R"({"log":"1772366400.125 0.025\n","stream":"stdout"})", "Docker", "docker logs"},
        {R"({"resourceMetrics":[{"resource":{}}]})", "no spans", "traces pipeline"},
        {"ts,took\n1772366400.125,0.025\n", "not in a known format", "start_unix_ms,latency_ms"},
        {"Hello, world.\n", "not in a known format", "start_unix_ms,latency_ms"}};
    for (const auto& [text, cause, advice] : cases)
        EXPECT_THAT(refusal_of(text), AllOf(HasSubstr(cause), HasSubstr(advice)));
}

} // namespace
} // namespace ts::request_logs
