#include "app/trace_recorder.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/signals.hpp"
#include "base/units.hpp"

#include <utility>

namespace ts {

using namespace std::chrono_literals;

TraceRecorder::TraceRecorder(const std::string& path, bool force, bool waits_for_disk,
                             Rotation rotation)
    : waits_for_disk_(waits_for_disk), rotation_(rotation), file_(path, force, rotation),
      is_standard_(file_.current().is_standard()), first_name_(file_.current().name()),
      async_writer_([this](const trace::Chunk* raw) { store(raw); }), writer_(new_writer()) {
    if (file_.current().is_terminal())
        throw Error(ExitStatus::usage, "a trace is binary, so it is not written to a terminal",
                    "Name a file, or pipe it to another program.");
}

// If something else has failed, as many events as possible are still written.
TraceRecorder::~TraceRecorder() {
    try {
        ending_ = true;
        writer_.flush();
        if (!async_writer_.close(1s))
            unblock_exit_signals();
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch)
        // The earlier failure is the one that is reported.
    }
}

trace::Writer TraceRecorder::new_writer() {
    return trace::Writer([this](trace::Chunk chunk) {
        if (waits_for_disk_)
            async_writer_.wait_for_room();
        const bool is_essential = ending_ || chunk.header.events_before == 0;
        async_writer_.add(std::move(chunk), is_essential);
    });
}

void TraceRecorder::store(const trace::Chunk* raw) {
    try {
        if (raw == nullptr)
            return file_.current().sync();
        const bool is_first = raw->header.events_before == 0;
        if (is_first && std::exchange(file_bytes_, 0) > 0)
            file_.open_next();
        const std::string bytes = (is_first ? trace::file_header() : "") + trace::pack(*raw);
        file_.current().write(bytes);
        bytes_ += bytes.size();
        const std::uint64_t room = rotation_.bytes.value_or(UINT64_MAX);
        if (file_bytes_ < room && file_bytes_ + bytes.size() >= room)
            ++full_files_;
        file_bytes_ += bytes.size();
    } catch (const Error& error) {
        throw Error(ExitStatus::failed, error.what(),
                    bytes_ == 0       ? "Nothing was recorded."
                    : rotation_.bytes ? "The recording has ended. What it has written can be read."
                                      : format("The recording has ended. Its first {} can be read.",
                                               format_bytes(bytes_)));
    }
}

void TraceRecorder::write(const Event& event) {
    ending_ = std::holds_alternative<event::End>(event.what);
    writer_.accept(event);
}

// One snapshot ends a file and begins the next, so that nothing falls between them.
void TraceRecorder::accept(const Event& event) {
    if (wants_snapshot() && std::holds_alternative<event::Snapshot>(event.what)) {
        write(event);
        write({event.time, 0, event::End{}});
        earlier_events_ += writer_.events();
        writer_ = new_writer();
        ++files_;
    }
    write(event);
}

std::string TraceRecorder::name() {
    return files_ == 1 ? first_name_
                       : format("{} files, the last {}", files_, file_.current().name());
}

void TraceRecorder::finish() {
    const std::string destination = files_ == 1 ? first_name_ : "the disk";
    if (!async_writer_.close(2s)) {
        warn(format("waiting to write the rest of the trace to {}; press Ctrl-C to give up",
                    destination));
        unblock_exit_signals();
        while (!async_writer_.close(1h)) {
        }
    }
    if (dropped_events() > 0)
        warn(format("{} was too slow, so the trace lacks {}; reading the trace reports this loss",
                    destination, format_count(dropped_events(), "event")));
}

} // namespace ts
