#include "serve/http/gzip.hpp"

#include "base/text.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <array>

namespace ts {

// Metrics repeat from line to line, so a small window is enough. It also limits the memory that a
// stuck client holds.
Gzip::Gzip() : stream_(std::make_unique<z_stream>()) {
    constexpr int window_bits = 13;
    constexpr int with_gzip_header = 16;
    constexpr int memory_level = 6;
    if (deflateInit2(stream_.get(), Z_BEST_SPEED, Z_DEFLATED, window_bits + with_gzip_header,
                     memory_level, Z_DEFAULT_STRATEGY) != Z_OK)
        throw std::bad_alloc();
}

Gzip::~Gzip() {
    deflateEnd(stream_.get());
}

std::string Gzip::pack(std::string_view bytes, bool is_last) {
    stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_->avail_in = static_cast<uInt>(bytes.size());
    std::string packed;
    std::array<char, 16384> block{};
    do {
        stream_->next_out = reinterpret_cast<Bytef*>(block.data());
        stream_->avail_out = block.size();
        deflate(stream_.get(), is_last ? Z_FINISH : Z_SYNC_FLUSH);
        packed.append(block.data(), block.size() - stream_->avail_out);
    } while (stream_->avail_out == 0);
    return packed;
}

bool accepts_gzip(std::string_view header) {
    const std::string lower = lower_case(header);
    for (const std::string_view choice : split(lower, ',')) {
        const std::size_t semicolon = choice.find(';');
        if (trim(choice.substr(0, semicolon)) == "gzip")
            return semicolon == std::string_view::npos ||
                   choice.find_first_of("123456789", semicolon) != std::string_view::npos;
    }
    return false;
}

} // namespace ts
