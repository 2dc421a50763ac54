// Records events to a trace file.
#pragma once

#include "app/rotating_file.hpp"
#include "trace/async_writer.hpp"
#include "trace/writer.hpp"

#include <atomic>

namespace ts {

class TraceRecorder : public EventSink {
public:
    // The kernel cannot wait for a slow disk, so its events are dropped instead. The simulator can
    // wait, and sets `waits_for_disk`.
    TraceRecorder(const std::string& path, bool force, bool waits_for_disk = false,
                  Rotation rotation = {});
    TraceRecorder(const TraceRecorder&) = delete;
    TraceRecorder& operator=(const TraceRecorder&) = delete;
    ~TraceRecorder() override;

    // Throws once the disk has failed. What was written before that can be read.
    void accept(const Event& event) override;
    // Returns whether the file is full. The next file can only begin at a snapshot.
    [[nodiscard]] bool wants_snapshot() const { return full_files_ == files_; }
    // Call this after the End event. It warns if a slow disk caused events to be dropped.
    void finish();

    [[nodiscard]] bool is_standard() const { return is_standard_; }
    // Returns the files' names for a message. Call it after finish().
    [[nodiscard]] std::string name();
    [[nodiscard]] std::uint64_t events() const { return earlier_events_ + writer_.events(); }
    [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
    [[nodiscard]] std::uint64_t dropped_events() const { return async_writer_.dropped_events(); }

private:
    trace::Writer new_writer();
    void write(const Event& event);
    void store(const trace::Chunk* raw);

    bool waits_for_disk_;
    Rotation rotation_;
    RotatingFile file_; // Only the writer's thread uses it, until finish().
    bool is_standard_;
    std::string first_name_;
    std::uint64_t files_ = 1;
    std::atomic<std::uint64_t> full_files_ = 0;
    std::atomic<std::uint64_t> bytes_ = 0;
    std::uint64_t file_bytes_ = 0;
    std::uint64_t earlier_events_ = 0;
    bool ending_ = false;
    trace::AsyncWriter async_writer_;
    trace::Writer writer_;
};

} // namespace ts
