// The bytes of a trace: from a file or standard input, and through gzip if someone has used it.
#pragma once

#include "base/file.hpp"

#include <functional>
#include <memory>

namespace ts::trace {

class Input {
public:
    // "-" is standard input. Throws a usage Error if it cannot be opened.
    static Input open(const std::string& path);
    // `contents` must outlive it.
    static Input of(std::string_view contents);

    // What comes next: at least `bytes` of it, unless it ends first. Valid until the next call.
    std::string_view peek(std::size_t bytes);
    void skip(std::size_t bytes) { start_ += bytes; }

    // For messages.
    [[nodiscard]] const std::string& name() const { return name_; }
    // A pipe has no size, and cannot be read twice.
    [[nodiscard]] std::optional<double> share_read() const;

private:
    // Gives how many bytes it has put there, and 0 at the end.
    using Source = std::function<std::size_t(char* to, std::size_t room)>;

    Input(std::string name, Source source, std::optional<std::uint64_t> size);
    std::size_t read(char* to, std::size_t room);
    std::size_t inflate(char* to, std::size_t room);

    struct Gzip;

    std::string name_;
    Source source_;
    std::optional<std::uint64_t> size_;
    std::uint64_t bytes_read_ = 0;
    std::shared_ptr<Gzip> gzip_;
    std::string buffer_;
    std::size_t start_ = 0;
    bool ended_ = false;
};

} // namespace ts::trace
