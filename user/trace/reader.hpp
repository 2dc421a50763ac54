// A trace as a stream of events: it starts with a snapshot, has a Loss for each gap, and has an
// End.
#pragma once

#include "trace/scanner.hpp"

#include <deque>
#include <unordered_set>

namespace ts::trace {

class Reader : private EventSink {
public:
    // Is told what is missing.
    using Warn = std::function<void(const std::string&)>;

    // Throws an Error if not one chunk is sound.
    Reader(Input input, Warn warn);

    [[nodiscard]] const ChunkHeader& first_chunk() const { return first_; }
    [[nodiscard]] const Input& input() const { return scanner_.input(); }

    // Passes over what precedes the last snapshot that `is_early` holds for, without unpacking it.
    void skip_while(const std::function<bool(const ChunkHeader&)>& is_early);

    // Sends the next chunk's events. False once the End has been sent.
    bool play_chunk(EventSink& sink);

private:
    void accept(const Event& event) override;

    bool look_ahead();
    FoundChunk take_chunk();
    void notice_gap(const FoundChunk& chunk);
    void lose(std::uint64_t events);
    void name_unknown_groups();
    void end_without_end();
    void warn_of(const std::string& trouble);
    [[nodiscard]] std::string clock_time(Time time) const;

    Scanner scanner_;
    Warn warn_;
    ChunkHeader first_;
    std::deque<FoundChunk> ahead_;
    std::size_t bytes_ahead_ = 0;
    std::string raw_;
    EventSink* sink_ = nullptr;

    Time time_; // the end of the last chunk
    Duration unix_offset_{};
    std::uint64_t next_event_ = 0;
    std::uint64_t lost_before_start_ = 0;
    std::unordered_set<GroupId> groups_;
    unsigned warnings_ = 0;
    bool started_ = false;
    bool ended_ = false;
};

} // namespace ts::trace
