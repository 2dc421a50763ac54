#include "base/encoding.hpp"

#include <openssl/evp.h>
#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <new>

namespace ts {

std::string compressed(std::string_view bytes, int level) {
    uLongf size = compressBound(bytes.size());
    std::string result(size, '\0');
    if (compress2(reinterpret_cast<Bytef*>(result.data()), &size,
                  reinterpret_cast<const Bytef*>(bytes.data()), bytes.size(), level) != Z_OK)
        throw std::bad_alloc();
    result.resize(size);
    return result;
}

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

std::string base64_of(std::string_view bytes) {
    std::string text(bytes.size() / 3 * 4 + 5, '\0');
    text.resize(static_cast<std::size_t>(EVP_EncodeBlock(
        reinterpret_cast<unsigned char*>(text.data()),
        reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()))));
    return text;
}

} // namespace ts
