#include "base/clock.hpp"

#include "base/file.hpp"
#include "base/text.hpp"

#include <ctime>

namespace ts {
namespace {

// The file's first line reads "monotonic SECONDS NANOSECONDS". Some kernels name the clock by "1".
Duration namespace_offset() {
    const std::string offsets = read_file("/proc/self/timens_offsets").value_or("");
    const auto words = split(std::string_view(offsets).substr(0, offsets.find('\n')), ' ');
    if (words.size() != 3)
        return {};
    return std::chrono::seconds(to_integer<std::int64_t>(words[1]).value_or(0)) +
           Duration(to_integer<std::int64_t>(words[2]).value_or(0));
}

} // namespace

Time now() {
    static const Duration offset = namespace_offset();
    return std::chrono::steady_clock::now() - offset;
}

Duration unix_offset() {
    const Time before = now();
    const WallTime wall = std::chrono::system_clock::now();
    const Time middle = before + (now() - before) / 2;
    return wall.time_since_epoch() - middle.time_since_epoch();
}

Duration thread_cpu_time() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

} // namespace ts
