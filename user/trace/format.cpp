#include "trace/format.hpp"

#include "base/encoding.hpp"

#include <zlib.h>

#include <bit>
#include <cstring>
#include <new>

namespace ts::trace {
namespace {

static_assert(std::endian::native == std::endian::little, "integers are copied as they are");

constexpr std::uint16_t snapshot_flag = 1;
// Deflate cannot compress anything by more than this ratio.
constexpr std::uint64_t max_compression_ratio = 1032;

template <typename... Integers>
std::string with_checksum(std::string_view marker, Integers... fields) {
    std::string bytes(marker);
    const auto append = [&](auto field) {
        bytes.append(reinterpret_cast<const char*>(&field), sizeof(field));
    };
    (append(fields), ...);
    append(checksum_of(bytes));
    return bytes;
}

template <typename Integer> Integer field_at(std::string_view bytes, std::size_t offset) {
    Integer value{};
    std::memcpy(&value, bytes.data() + offset, sizeof(value));
    return value;
}

bool has_valid_checksum(std::string_view bytes, std::string_view marker, std::size_t size) {
    const std::size_t body = size - sizeof(std::uint32_t);
    return bytes.size() >= size && bytes.starts_with(marker) &&
           field_at<std::uint32_t>(bytes, body) == checksum_of(bytes.substr(0, body));
}

bool is_within_limits(const ChunkHeader& header) {
    return header.raw_bytes <= max_chunk_bytes &&
           header.stored_bytes <= compressBound(header.raw_bytes) &&
           header.raw_bytes <= max_compression_ratio * header.stored_bytes &&
           header.first >= Time() && header.first <= header.last && header.last < Time(max_time) &&
           header.unix_offset > -max_time && header.unix_offset < max_time;
}

} // namespace

std::uint32_t checksum_of(std::string_view bytes) {
    return static_cast<std::uint32_t>(
        crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string file_header(Version version) {
    return with_checksum(magic, version.major, version.minor);
}

std::optional<Version> read_file_header(std::string_view bytes) {
    if (!has_valid_checksum(bytes, magic, file_header_bytes))
        return std::nullopt;
    return Version{field_at<std::uint16_t>(bytes, 8), field_at<std::uint16_t>(bytes, 10)};
}

std::string chunk_header(const ChunkHeader& header) {
    const std::uint16_t flags = header.starts_with_snapshot ? snapshot_flag : 0;
    return with_checksum(sync_marker, header.major, flags, header.events, header.events_before,
                         header.first.time_since_epoch().count(),
                         header.last.time_since_epoch().count(), header.unix_offset.count(),
                         header.raw_bytes, header.stored_bytes, header.checksum);
}

std::optional<ChunkHeader> read_chunk_header(std::string_view bytes) {
    if (!has_valid_checksum(bytes, sync_marker, chunk_header_bytes))
        return std::nullopt;
    ChunkHeader header;
    header.major = field_at<std::uint16_t>(bytes, 8);
    if (header.major != major_version)
        return header;
    header.starts_with_snapshot = (field_at<std::uint16_t>(bytes, 10) & snapshot_flag) != 0;
    header.events = field_at<std::uint32_t>(bytes, 12);
    header.events_before = field_at<std::uint64_t>(bytes, 16);
    header.first = Time(Duration(field_at<std::int64_t>(bytes, 24)));
    header.last = Time(Duration(field_at<std::int64_t>(bytes, 32)));
    header.unix_offset = Duration(field_at<std::int64_t>(bytes, 40));
    header.raw_bytes = field_at<std::uint32_t>(bytes, 48);
    header.stored_bytes = field_at<std::uint32_t>(bytes, 52);
    header.checksum = field_at<std::uint32_t>(bytes, 56);
    return is_within_limits(header) ? std::optional(header) : std::nullopt;
}

std::string pack(const Chunk& raw) {
    // Higher levels use twice as much of the node's CPU time, and save only a few percent.
    constexpr int level = 2;
    const std::string stored = compressed(raw.bytes, level);
    ChunkHeader header = raw.header;
    header.raw_bytes = static_cast<std::uint32_t>(raw.bytes.size());
    header.stored_bytes = static_cast<std::uint32_t>(stored.size());
    header.checksum = checksum_of(stored);
    return chunk_header(header) + stored;
}

bool unpack(const Chunk& stored, std::string& raw) {
    raw.resize(stored.header.raw_bytes);
    uLongf size = raw.size();
    return uncompress(reinterpret_cast<Bytef*>(raw.data()), &size,
                      reinterpret_cast<const Bytef*>(stored.bytes.data()),
                      stored.bytes.size()) == Z_OK &&
           size == raw.size();
}

} // namespace ts::trace
