// Exchanges small messages over TCP on the loopback interface, as fast as it can.
#pragma once

#include "settings.hpp"

namespace ts::workload {

// Sends `rounds` requests, and waits for each reply.
void run_tcp_client(const Settings& settings);

// Answers `rounds` requests, on one connection at a time.
void run_tcp_server(const Settings& settings);

} // namespace ts::workload
