#pragma once

#include <memory>
#include <string>
#include <string_view>

struct z_stream_s;

namespace ts {

// Returns the bytes in zlib's format. Level 1 is the quickest, and level 9 compresses most.
std::string compressed(std::string_view bytes, int level);

// Gzip compresses one stream, a piece at a time.
class Gzip {
public:
    Gzip();
    Gzip(const Gzip&) = delete;
    Gzip& operator=(const Gzip&) = delete;
    ~Gzip();

    // Returns the compressed piece. It is never empty, because each piece is flushed.
    std::string pack(std::string_view bytes, bool is_last);

private:
    std::unique_ptr<z_stream_s> stream_;
};

std::string base64_of(std::string_view bytes);

} // namespace ts
