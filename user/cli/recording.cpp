#include "cli/recording.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/signals.hpp"
#include "base/units.hpp"
#include "view/output.hpp"

namespace ts {

using namespace std::chrono_literals;

Recording::Recording(const std::string& path, bool force, bool patient)
    : destination_(path, force ? Destination::Kind::replacing_trace : Destination::Kind::trace),
      spool_([this](const trace::Chunk* raw) { store(raw); }),
      writer_([this, patient](trace::Chunk chunk) {
          if (patient)
              spool_.wait_for_room();
          spool_.add(std::move(chunk), ending_);
      }) {
    if (destination_.is_terminal())
        throw Error(ExitStatus::usage, "a trace is binary, and is not written to a terminal",
                    "Name a file, or pipe it on.");
}

// When something else has failed, the trace still gets all that it can.
Recording::~Recording() {
    try {
        ending_ = true;
        writer_.flush();
        if (!spool_.close(1s))
            let_signals_kill();
    } catch (
        const std::exception&) { // NOLINT(bugprone-empty-catch): the first failure is the one told
    }
}

void Recording::store(const trace::Chunk* raw) {
    try {
        if (raw == nullptr)
            return destination_.sync();
        const std::string bytes = (bytes_ == 0 ? trace::file_header() : "") + trace::pack(*raw);
        destination_.write(bytes);
        bytes_ += bytes.size();
    } catch (const Error& error) {
        throw Error(error.status(), error.what(),
                    bytes_ == 0 ? "Nothing was recorded."
                                : format("The recording has ended. Its first {} can be read.",
                                         show_bytes(bytes_)));
    }
}

void Recording::accept(const Event& event) {
    ending_ = std::holds_alternative<event::End>(event.what);
    writer_.accept(event);
}

void Recording::finish() {
    if (!spool_.close(2s)) {
        warn(format("waiting for {} to take the rest; Ctrl-C gives that up", destination_.name()));
        let_signals_kill();
        while (!spool_.close(1h)) {
        }
    }
    if (dropped_events() > 0)
        warn(format("{} was too slow: the trace lacks {}, and says so when it is read",
                    destination_.name(), show_count(dropped_events(), "event")));
}

} // namespace ts
