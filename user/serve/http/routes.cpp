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

Reply plain(int status, std::string text) {
    return {.status = status, .body = [text = std::move(text)](std::string& piece) {
                piece += text;
                return false;
            }};
}

void measure_process(ProcessStats& own) {
    timespec used{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    own.cpu_time = std::chrono::seconds(used.tv_sec) + Duration(used.tv_nsec);
    const std::string sizes = read_file("/proc/self/statm").value_or("");
    if (const auto pages = split(sizes, ' '); pages.size() > 1)
        own.resident_bytes = to_integer<std::uint64_t>(pages[1]).value_or(0) *
                             static_cast<std::uint64_t>(getpagesize());
}

} // namespace

Routes::Routes(std::string version) {
    own_.version = std::move(version);
    own_.started = to_wall_time(now(), unix_offset());
}

void Routes::publish(MetricsSnapshot readings, std::optional<Duration> probe_time,
                     std::optional<FlightStats> flight) {
    std::shared_ptr<const MetricsSnapshot> shared =
        std::make_shared<MetricsSnapshot>(std::move(readings));
    const std::lock_guard lock(mutex_);
    readings_.swap(shared);
    own_.probe_time = probe_time;
    own_.flight = flight;
}

Reply Routes::route(std::string_view path) {
    constexpr int not_found = 404;
    constexpr int unavailable = 503;
    if (path == "/")
        return plain(200, "throttlescope\n/metrics\n/healthz\n");
    if (path != "/metrics" && path != "/healthz")
        return plain(not_found, "Not found. Use /metrics or /healthz.\n");

    std::unique_lock lock(mutex_);
    const std::shared_ptr<const MetricsSnapshot> readings = readings_;
    ProcessStats own = own_;
    lock.unlock();
    // Counters that are not updated would look like a node with no stalls.
    if (!readings)
        return plain(unavailable, "starting\n");
    if (const Duration age = now() - readings->time; age > longest_silence)
        return plain(unavailable, format("no events were read for {}\n", format_duration(age)));
    if (path == "/healthz")
        return plain(200, "ok\n");

    constexpr std::size_t piece_bytes = 64U << 10U;
    measure_process(own);
    return {.type = "text/plain; version=0.0.4; charset=utf-8",
            .body = [text = MetricsText(readings, std::move(own))](
                        std::string& piece) mutable { return text.append(piece, piece_bytes); },
            .on_made =
                [this](Duration spent) {
                    const std::lock_guard again(mutex_);
                    own_.last_render = spent;
                }};
}

} // namespace ts
