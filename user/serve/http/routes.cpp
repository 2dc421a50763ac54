#include "serve/http/routes.hpp"

#include "base/clock.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"

#include <unistd.h>

#include <ctime>

namespace ts {
namespace {

Reply text_reply(int status, std::string text) {
    return {.status = status, .body = [text = std::move(text)](std::string& piece) {
                piece += text;
                return false;
            }};
}

void measure_process(ProcessStats& process) {
    timespec used{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    process.cpu_time = std::chrono::seconds(used.tv_sec) + Duration(used.tv_nsec);
    const std::string sizes = read_file("/proc/self/statm").value_or("");
    if (const auto pages = split(sizes, ' '); pages.size() > 1)
        process.resident_bytes = to_integer<std::uint64_t>(pages[1]).value_or(0) *
                                 static_cast<std::uint64_t>(getpagesize());
}

} // namespace

Routes::Routes(std::string version) {
    process_.version = std::move(version);
    process_.started = to_wall_time(now(), unix_offset());
}

void Routes::publish(MetricsSnapshot snapshot, std::optional<Duration> probe_time,
                     std::optional<FlightStats> flight) {
    std::shared_ptr<const MetricsSnapshot> shared =
        std::make_shared<MetricsSnapshot>(std::move(snapshot));
    const std::lock_guard lock(mutex_);
    snapshot_.swap(shared);
    process_.probe_time = probe_time;
    process_.flight = flight;
}

Reply Routes::route(std::string_view path) {
    constexpr int not_found = 404;
    constexpr int unavailable = 503;
    if (path == "/")
        return text_reply(200, "throttlescope\n/metrics\n/healthz\n");
    if (path != "/metrics" && path != "/healthz")
        return text_reply(not_found, "Not found. Use /metrics or /healthz.\n");

    std::unique_lock lock(mutex_);
    const std::shared_ptr<const MetricsSnapshot> snapshot = snapshot_;
    ProcessStats process = process_;
    lock.unlock();
    // Counters that are not updated would look like a node with no stalls.
    if (!snapshot)
        return text_reply(unavailable, "starting\n");
    if (const Duration age = now() - snapshot->time; age > max_snapshot_age)
        return text_reply(unavailable,
                          format("no events were read for {}\n", format_duration(age)));
    if (path == "/healthz")
        return text_reply(200, "ok\n");

    constexpr std::size_t piece_bytes = 64U << 10U;
    measure_process(process);
    return {.type = "text/plain; version=0.0.4; charset=utf-8",
            .body = [text = MetricsText(snapshot, std::move(process))](
                        std::string& piece) mutable { return text.append(piece, piece_bytes); },
            .on_rendered =
                [this](Duration render_time) {
                    const std::lock_guard relock(mutex_);
                    process_.last_render = render_time;
                }};
}

} // namespace ts
