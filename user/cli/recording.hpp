// A trace that is being written.
#pragma once

#include "base/destination.hpp"
#include "trace/spool.hpp"
#include "trace/writer.hpp"

#include <atomic>

namespace ts {

class Recording : public EventSink {
public:
    // The kernel cannot wait for a slow disk, and a source that is `patient` can.
    Recording(const std::string& path, bool force, bool patient = false);
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;
    ~Recording() override;

    // Throws once the disk has failed. What was written before that can be read.
    void accept(const Event& event) override;
    // After the End. Warns of what a slow disk has cost.
    void finish();

    [[nodiscard]] const Destination& destination() const { return destination_; }
    [[nodiscard]] std::uint64_t events() const { return writer_.events(); }
    [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
    [[nodiscard]] std::uint64_t dropped_events() const { return spool_.dropped_events(); }

private:
    void store(const trace::Chunk* raw);

    Destination destination_;
    std::atomic<std::uint64_t> bytes_ = 0;
    bool ending_ = false;
    trace::Spool spool_;
    trace::Writer writer_;
};

} // namespace ts
