// A Collector takes the requests that a format's reader finds in one file. It applies the checks
// that all formats share, and counts what was skipped.
#pragma once

#include "request_logs/read/lines.hpp"
#include "request_logs/read/origin_table.hpp"
#include "request_logs/read/values.hpp"
#include "request_logs/request_log.hpp"

namespace ts::request_logs {

// A Timing holds what a log says about one request. Any two of the three members are enough.
struct Timing {
    std::optional<LoggedTime> start = {};
    std::optional<LoggedTime> end = {};
    std::optional<Duration> latency = {};
};

class Collector {
public:
    // `hint` says how to configure the program so that it writes a usable log.
    Collector(LogFormat kind, std::string_view hint, const Lines& lines, std::string name,
              RequestLog& log, OriginTable& origins);

    // Skips the line if the timing is incomplete or impossible.
    void add(const Timing& timing, Side side, const NameViews& names = {});

    // Counts a line that cannot be read. `problem` completes the sentence "Line 7 ...". It must not
    // quote the line, which can hold a URL or an address.
    void skip(std::string_view problem, std::optional<std::uint64_t> line = {});
    // Counts an entry that is valid, but is not a request. `noun` says what it is.
    void leave_out(std::string_view noun);

    // Calls `read(text)` for each line that is not blank, a comment or too long.
    template <typename Read> void for_each_line(Lines& lines, const Read& read) {
        for (; const auto line = lines.peek(); lines.next()) {
            if (line->too_long)
                skip("is longer than 1 MiB");
            else if (!is_blank_or_comment(line->text))
                read(line->text);
        }
    }
    static bool is_blank_or_comment(std::string_view line);

    // Throws an Error that names the file. `problem` completes the sentence "'access.log' ...".
    [[noreturn]] void refuse(const std::string& problem, std::string_view hint = {}) const;

    // Adds the messages about this file to the log. Throws an Error if the file cannot be used.
    void finish(GzipDamage damage);

private:
    void refuse_whole_seconds() const;

    LogFormat format_;
    std::string_view hint_;
    const Lines& lines_;
    std::string name_;
    RequestLog& log_;
    OriginTable& origins_;

    std::uint64_t requests_ = 0;
    std::uint64_t skipped_ = 0;
    std::string first_skipped_;
    std::uint64_t left_out_ = 0;
    std::string_view left_out_noun_;
    Duration precision_ = std::chrono::seconds(1); // Every time so far is a multiple of this.
    bool lacks_zone_ = false;
};

} // namespace ts::request_logs
