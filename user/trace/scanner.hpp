// Finds the sound chunks in a trace's bytes, whatever lies between them.
#pragma once

#include "trace/format.hpp"
#include "trace/input.hpp"

namespace ts::trace {

struct FoundChunk : Chunk {
    std::uint64_t damaged_before = 0; // bytes between the last sound chunk and this
};

class Scanner {
public:
    // Throws an Error if it is no trace, or one of a later major version.
    explicit Scanner(Input input);

    // As stored. Nothing at the end.
    std::optional<FoundChunk> next();

    // The bytes since the last sound chunk.
    [[nodiscard]] std::uint64_t damaged_bytes() const { return damaged_; }
    [[nodiscard]] bool at_end() { return input_.peek(1).empty(); }
    [[nodiscard]] const Input& input() const { return input_; }

private:
    void require_known(Version version) const;
    void pass_over(std::size_t bytes);

    Input input_;
    std::uint64_t damaged_ = 0;
};

// Whether a file that is about to be replaced holds a trace.
bool is_trace_file(const std::string& path);

} // namespace ts::trace
