// Reads the bytes of a file or of standard input, and decompresses them if they are gzipped.
#pragma once

#include "base/file.hpp"

#include <functional>
#include <memory>

namespace ts {

// An InputKind holds the words for the errors about one kind of file.
struct InputKind {
    std::string_view noun; // An example is "a trace".
    std::string_view hint_if_missing = {};
    std::string_view hint_if_forbidden = {};
    std::string_view hint_if_directory = {};
};

enum class GzipDamage : std::uint8_t { none, truncated, corrupt };

class Input {
public:
    // Opens a file, or standard input if the path is "-". Throws a usage Error if that fails.
    static Input open(const std::string& path, const InputKind& kind);
    // Reads from memory. `contents` must outlive the Input.
    static Input of(std::string_view contents, std::string name = "the trace");

    // Returns at least `bytes` of the next bytes, unless the input ends first. The result is valid
    // until the next call.
    std::string_view peek(std::size_t bytes);
    void skip(std::size_t bytes) { start_ += bytes; }

    // Returns the name to use in messages.
    [[nodiscard]] const std::string& name() const { return name_; }
    // Returns the fraction of the input that has been read. Returns nothing for a pipe, which has
    // no size and cannot be read twice.
    [[nodiscard]] std::optional<double> fraction_read() const;
    // Damaged gzip data ends the input early. After the end, this says whether that happened.
    [[nodiscard]] GzipDamage damage() const { return damage_; }

private:
    // A Source returns the number of bytes that it wrote to `to`, or 0 at the end of the input.
    using Source = std::function<std::size_t(char* to, std::size_t capacity)>;

    Input(std::string name, Source source, std::optional<std::uint64_t> size);
    std::size_t read(char* to, std::size_t capacity);
    std::size_t inflate(char* to, std::size_t capacity);

    struct Gzip;

    std::string name_;
    Source source_;
    std::optional<std::uint64_t> size_;
    std::uint64_t bytes_read_ = 0;
    std::shared_ptr<Gzip> gzip_;
    std::string buffer_;
    std::size_t start_ = 0;
    bool ended_ = false;
    GzipDamage damage_ = GzipDamage::none;
};

// Returns a hint if the bytes are the start of a compressed file that an Input cannot decompress.
std::optional<std::string> hint_for_compression(std::string_view start);

} // namespace ts
