// Gzip compresses one stream, a piece at a time.
#pragma once

#include <memory>
#include <string>

struct z_stream_s;

namespace ts {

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

// Returns whether the value of an Accept-Encoding header allows gzip.
bool accepts_gzip(std::string_view header);

} // namespace ts
