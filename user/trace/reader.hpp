// Reads a trace as a stream of events. The stream starts with a snapshot, has a Loss event for each
// gap, and ends with an End event.
#pragma once

#include "trace/decoder.hpp"
#include "trace/scanner.hpp"

#include <deque>
#include <unordered_set>

namespace ts::trace {

class Reader : private EventSink {
public:
    // This function receives a warning about each part of the trace that is missing.
    using Warn = std::function<void(const std::string&)>;

    // Throws an Error if the trace has no valid chunk.
    Reader(Input input, Warn warn);

    [[nodiscard]] const ChunkHeader& first_chunk() const { return first_; }
    [[nodiscard]] const Input& input() const { return scanner_.input(); }

    // Skips to the last snapshot for which `is_early` returns true. The skipped chunks are not
    // decompressed.
    void skip_while(const std::function<bool(const ChunkHeader&)>& is_early);

    // Sends the events of the next chunk. Returns false once the End event has been sent.
    // Throws an Error if it finds a second trace, whose events would otherwise be left out.
    bool replay_chunk(EventSink& sink);

    // Skips all remaining chunks. This too throws an Error if it finds a second trace.
    void skip_rest();

private:
    void accept(const Event& event) override;

    bool read_ahead();
    ScannedChunk take_chunk();
    void handle_gap(const ScannedChunk& chunk);
    void report_loss(std::uint64_t events);
    void recover_unknown_groups();
    void end_truncated_trace();
    void end_whole_trace(Event end);
    [[noreturn]] void refuse_second_trace() const;
    void warn_about(const std::string& problem);
    [[nodiscard]] std::string format_time(Time time) const;

    Scanner scanner_;
    Warn warn_;
    ChunkHeader first_;
    std::deque<ScannedChunk> ahead_;
    std::size_t bytes_ahead_ = 0;
    std::string raw_;
    FrameTable frames_;
    EventSink* sink_ = nullptr;

    Time time_; // This is the time at which the previous chunk ended.
    Duration unix_offset_{};
    std::uint64_t next_event_ = 0;
    std::uint64_t lost_before_start_ = 0;
    std::unordered_set<GroupId> groups_;
    unsigned warnings_ = 0;
    bool has_chunk_ = false;
    bool started_ = false;
    std::optional<Event> end_; // It is sent once it is known that no other trace follows.
};

} // namespace ts::trace
