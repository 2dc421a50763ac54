// Playing a trace, or the part of it that --from and --to name.
#pragma once

#include "base/error.hpp"
#include "trace/reader.hpp"
#include "trace/time_spec.hpp"

namespace ts::trace {

struct TimeRange {
    std::optional<TimeSpec> from;
    std::optional<TimeSpec> to;
    std::optional<Duration> duration; // from `from`, in place of `to`
};

// No part of the trace lies in the range.
struct OutOfRange : Error {
    using Error::Error;
};

struct ReplayHooks {
    Reader::Warn warn;
    // After each chunk, with the share of the file that has been read, unless it is a pipe.
    std::function<void(std::optional<double>)> progress = [](std::optional<double> /*share*/) {};
    // A second look at the same bytes, to find their end. A pipe has none.
    std::function<Input()> open_again = {};
};

// The range holds what comes after `from`, up to and including `to`, so adjacent ones add up.
// Throws a usage Error if it lies outside the trace.
void replay(Input input, const TimeRange& range, EventSink& sink, const ReplayHooks& hooks);

} // namespace ts::trace
