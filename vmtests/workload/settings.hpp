// Declares the workload's command-line options.
#pragma once

#include "event.hpp"

namespace ts::workload {

enum class Pattern : std::uint8_t { spin, even, poisson, sleepy, pingpong, client, server };

// This is the size of each request and reply of the patterns client and server.
constexpr unsigned message_bytes = 32;

struct Settings {
    Pattern pattern = Pattern::spin;
    unsigned threads = 1;
    std::vector<std::string> names;
    std::vector<unsigned> cpus;
    Duration duration = std::chrono::seconds(1);
    Duration work{};
    Duration every{};
    unsigned batch_size = 1;
    unsigned seed = 1;
    unsigned rounds = 0;
    unsigned port = 8000;
    unsigned writes = 1;
    unsigned reads = 1;
    bool reconnect = false;
    Duration shortest_gap = std::chrono::microseconds(500);
    bool cpu_clock = false;
    std::string cgroup;
    std::string tally;
    std::string rewrite;
    std::optional<Duration> align;
    Duration period = std::chrono::milliseconds(100);
};

// Throws a usage Error, whose hint is the help.
Settings parse_settings(int count, char** arguments);

} // namespace ts::workload
