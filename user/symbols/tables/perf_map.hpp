// Reads a perf map, in which a language runtime lists the code that it has compiled. Each line has
// an address and a size in hexadecimal, and a name. A later line replaces those that it overlaps.
#pragma once

#include "base/file.hpp"
#include "event.hpp"

#include <map>

namespace ts::symbols {

class PerfMap {
public:
    // If more than this is new in the file, the older part is skipped.
    static constexpr std::uint64_t max_new_bytes = 64U << 20U;
    // If there are more functions than this, the older half is forgotten.
    static constexpr std::size_t max_functions = 1U << 18U;

    explicit PerfMap(const Fd& file) : file_(file) {}

    // Reads what was added to the file, or all of it if it was written anew.
    void update();
    // Returns null if the map has no function at this address.
    std::shared_ptr<const Frame> frame_at(std::uint64_t address);
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    struct Function {
        std::uint64_t end = 0;
        std::uint64_t line_offset = 0;
        std::shared_ptr<const Frame> frame = {}; // The name is read only when it is needed.
    };

    [[nodiscard]] std::string read(std::uint64_t offset, std::size_t size) const;
    void add(std::uint64_t start, std::uint64_t end, std::uint64_t line_offset);

    const Fd& file_;
    std::map<std::uint64_t, Function> functions_;
    std::size_t frames_made_ = 0;
    std::uint64_t read_until_ = 0;
    bool is_in_long_line_ = false;
    std::string last_bytes_;                             // These came just before `read_until_`.
    std::pair<std::int64_t, std::int64_t> seen_version_; // This is the file's size and its time.
};

} // namespace ts::symbols
