#include "symbols/tables/perf_map.hpp"

#include "base/text.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace ts::symbols {
namespace {

constexpr std::size_t block_bytes = 64U << 10U;
constexpr std::size_t compared_bytes = 256;
// This is about four times as many as a real file of max_new_bytes has.
constexpr std::size_t max_new_lines = 1U << 22U;

struct Line {
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    std::string_view name;
};

// Java and .NET put 0x before a number.
bool take_number(std::string_view& text, std::uint64_t& number) {
    text.remove_prefix(text.starts_with("0x") ? 2 : 0);
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, 16);
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    const std::size_t spaces = std::min(text.find_first_not_of(" \t"), text.size());
    text.remove_prefix(spaces);
    return error == std::errc() && spaces > 0;
}

std::optional<Line> parse_line(std::string_view text) {
    Line line;
    if (!take_number(text, line.start) || !take_number(text, line.size) ||
        line.start + line.size <= line.start)
        return std::nullopt;
    line.name = trim(text);
    return line;
}

// A runtime compiles a function several times, and marks each copy with how well it is optimised.
// Without the marks, the copies count as one function.
std::string_view without_tier(std::string_view name) {
    for (const std::string_view prefix :
         {"JS:", "LazyCompile:", "Function:", "Script:", "Eval:", "InterpretedFunction:"}) {
        if (name.starts_with(prefix))
            return trim(
                name.substr(std::min(name.find_first_not_of("*~^+'", prefix.size()), name.size())));
    }
    for (const std::string_view tier : {")[Optimized", ")[QuickJitted", ")[PreJIT",
                                        ")[MinOptJitted", ")[Tier", ")[Instrumented"}) {
        if (const std::size_t found = name.rfind(tier); found != std::string_view::npos)
            return name.substr(0, found + 1);
    }
    return name;
}

} // namespace

std::string PerfMap::read(std::uint64_t offset, std::size_t size) const {
    std::string bytes(size, '\0');
    const ssize_t length = pread(file_.get(), bytes.data(), size, static_cast<off_t>(offset));
    bytes.resize(length < 0 ? 0 : static_cast<std::size_t>(length));
    return bytes;
}

void PerfMap::update() {
    struct stat status {};
    if (fstat(file_.get(), &status) != 0)
        return;
    const std::pair version(status.st_size,
                            status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec);
    const auto before = std::exchange(seen_version_, version);
    if (version == before)
        return;
    // Java writes the whole file each time. The other runtimes only add to it.
    if (version.first <= before.first ||
        read(read_until_ - last_bytes_.size(), last_bytes_.size()) != last_bytes_) {
        functions_.clear();
        read_until_ = 0;
        is_in_long_line_ = false;
    }
    const auto size = static_cast<std::uint64_t>(status.st_size);
    if (size > read_until_ + max_new_bytes) {
        // The part that is skipped may have replaced any function.
        functions_.clear();
        read_until_ = size - max_new_bytes;
        is_in_long_line_ = true;
    }
    for (std::size_t lines = 0; read_until_ < size && lines < max_new_lines;) {
        const std::string block = read(read_until_, block_bytes);
        std::size_t start = 0;
        for (std::size_t end = 0; (end = block.find('\n', start)) != std::string::npos; ++lines) {
            const auto line = parse_line(std::string_view(block).substr(start, end - start));
            if (!std::exchange(is_in_long_line_, false) && line)
                add(line->start, line->start + line->size, read_until_ + start);
            start = end + 1;
        }
        // The runtime may be in the middle of writing the last line.
        if (start == 0 && block.size() < block_bytes)
            break;
        is_in_long_line_ = start == 0;
        read_until_ += start == 0 ? block.size() : start;
    }
    const std::size_t kept = std::min<std::uint64_t>(read_until_, compared_bytes);
    last_bytes_ = read(read_until_ - kept, kept);
}

void PerfMap::add(std::uint64_t start, std::uint64_t end, std::uint64_t line_offset) {
    if (functions_.size() >= max_functions) {
        std::vector<std::uint64_t> offsets;
        offsets.reserve(functions_.size());
        for (const auto& [address, function] : functions_)
            offsets.push_back(function.line_offset);
        const auto middle = offsets.begin() + max_functions / 2;
        std::nth_element(offsets.begin(), middle, offsets.end());
        std::erase_if(functions_,
                      [&](const auto& one) { return one.second.line_offset < *middle; });
    }
    auto next = functions_.upper_bound(start);
    if (next != functions_.begin() && std::prev(next)->second.end > start)
        --next;
    while (next != functions_.end() && next->first < end)
        next = functions_.erase(next);
    functions_.emplace_hint(next, start, Function{end, line_offset});
}

std::shared_ptr<const Frame> PerfMap::frame_at(std::uint64_t address) {
    const auto next = functions_.upper_bound(address);
    if (next == functions_.begin() || std::prev(next)->second.end <= address)
        return nullptr;
    auto& [start, function] = *std::prev(next);
    if (function.frame)
        return function.frame;
    const std::string text = read(function.line_offset, 2 * Stack::max_name_bytes);
    const auto line = parse_line(std::string_view(text).substr(0, text.find('\n')));
    // The file can have changed since the last update.
    if (!line || line->start != start || without_tier(line->name).empty())
        return nullptr;
    function.frame = std::make_shared<Frame>(
        Frame{std::string(without_tier(line->name).substr(0, Stack::max_name_bytes)),
              {},
              FrameKind::jit});
    ++frames_made_;
    return function.frame;
}

std::size_t PerfMap::memory_bytes() const {
    constexpr std::size_t bytes_of_function = 80;
    return functions_.size() * bytes_of_function +
           std::min(frames_made_, functions_.size()) * Stack::max_name_bytes;
}

} // namespace ts::symbols
