// Splits a log into lines, and counts them.
#pragma once

#include "base/input.hpp"
#include "request_logs/record.hpp"

namespace ts::request_logs {

constexpr std::size_t max_line_bytes = 1U << 20U;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

class Lines {
public:
    explicit Lines(Input& input);

    struct Line {
        std::string_view text; // It has no line ending, and is valid until the next call.
        // If this is true, `text` is only the first `max_line_bytes` of the line.
        bool too_long = false;
    };

    // Returns the rest of the current line, or nothing at the end of the input.
    std::optional<Line> peek();
    // Goes to the start of the next line. Call it only after peek().
    void next();

    // Returns the number of the current line. The first line has the number 1.
    [[nodiscard]] std::uint64_t number() const { return number_; }

    // These are for a parser that reads the input itself, and does not stop at the end of a line.
    Input& input() { return input_; }
    [[nodiscard]] char ending() const { return ending_; }
    void count_line() { ++number_; }

private:
    Input& input_;
    char ending_ = '\n';
    std::uint64_t number_ = 1;
    std::size_t peeked_ = 0;
    bool peeked_all_ = false;
};

// Removes what `kubectl logs --prefix`, `kubectl logs --timestamps` and a node's own log files put
// before each line. Returns the pod's name, if the line had it.
NameViews take_kubernetes_prefix(std::string_view& line);

} // namespace ts::request_logs
