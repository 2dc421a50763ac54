// The `serve` command exports metrics, and runs the flight recorder.
#pragma once

#include "app/options.hpp"
#include "serve/flight/recorder.hpp"
#include "serve/http/address.hpp"
#include "serve/metrics/collector.hpp"

namespace ts {

struct ServeOptions {
    SourceOptions source;
    Address address;
    MetricsCollector::Options metrics;
    FlightOptions flight; // The flight recorder runs only if this has a folder.
};

ExitStatus run_serve(const ServeOptions& options);

} // namespace ts
