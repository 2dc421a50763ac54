#include "request_logs/read/lines.hpp"

#include "request_logs/read/values.hpp"

namespace ts::request_logs {

// Some spreadsheets end each line with only a carriage return.
Lines::Lines(Input& input) : input_(input) {
    const std::string_view start = input.peek(max_line_bytes);
    if (start.find('\n') == std::string_view::npos && start.find('\r') != std::string_view::npos)
        ending_ = '\r';
}

std::optional<Lines::Line> Lines::peek() {
    for (std::size_t searched = 0;;) {
        const std::string_view bytes = input_.peek(searched + 1);
        const std::size_t length = std::min(bytes.find(ending_, searched), bytes.size());
        const bool at_end = bytes.size() == searched;
        // The last line of a truncated file can stop in the middle of a number.
        if (at_end && (bytes.empty() || input_.damage() != GzipDamage::none))
            return std::nullopt;
        if (length > max_line_bytes) {
            peeked_ = max_line_bytes;
            peeked_all_ = false;
            return Line{bytes.substr(0, max_line_bytes), true};
        }
        if (at_end || length < bytes.size()) {
            peeked_ = at_end ? length : length + 1;
            peeked_all_ = true;
            std::string_view text = bytes.substr(0, length);
            if (text.ends_with('\r'))
                text.remove_suffix(1);
            // Files that were joined with cat have a byte order mark at the start of each part.
            if (text.starts_with(byte_order_mark)) {
                text.remove_prefix(byte_order_mark.size());
                input_.skip(byte_order_mark.size());
                peeked_ -= byte_order_mark.size();
            }
            return Line{text};
        }
        searched = bytes.size();
    }
}

void Lines::next() {
    input_.skip(peeked_);
    while (!peeked_all_ && peek())
        input_.skip(peeked_);
    ++number_;
}

NameViews take_kubernetes_prefix(std::string_view& line) {
    NameViews names;
    constexpr std::string_view opening = "[pod/";
    if (line.starts_with(opening)) {
        const std::size_t end = line.find("] ");
        const std::size_t slash = line.find('/', opening.size());
        if (end != std::string_view::npos && slash < end) {
            // The container is the one that wrote the line, which can be a sidecar.
            names.pod = line.substr(opening.size(), slash - opening.size());
            line.remove_prefix(end + 2);
        }
    }
    // The runtime's timestamp looks like 2026-03-01T12:04:10.123456789Z.
    if (line.size() > 20 && line[10] == 'T' && line[19] == '.') {
        const std::size_t space = line.find(' ');
        if (space != std::string_view::npos && parse_date_and_time(line.substr(0, space))) {
            line.remove_prefix(space + 1);
            if (line.starts_with("stdout F ") || line.starts_with("stderr F "))
                line.remove_prefix(std::string_view("stdout F ").size());
        }
    }
    return names;
}

} // namespace ts::request_logs
