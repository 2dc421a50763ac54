// Defines the file header and the chunk headers of a trace. docs/trace-format.md is the
// specification.
#pragma once

#include "event.hpp"

namespace ts::trace {

// A reader opens any minor version of its own major version.
constexpr std::uint16_t major_version = 1;
constexpr std::uint16_t minor_version = 2;

constexpr std::string_view magic = "\x89TSCOPE\n";
constexpr std::string_view sync_marker = "\xf5\x9c\x1b\xa7TSCK";
constexpr std::size_t file_header_bytes = 16;
constexpr std::size_t chunk_header_bytes = 64;

// A reader checks these limits before it allocates memory.
constexpr std::uint32_t max_chunk_bytes = 32U << 20U;
constexpr std::uint64_t max_text_bytes = 1U << 20U;
// This covers all the lists of one record.
constexpr std::uint64_t max_list_items = 1U << 22U;
constexpr std::size_t max_groups = 1U << 16U;  // This covers the groups that exist at once.
constexpr std::size_t max_threads = 1U << 18U; // This covers one chunk.
// A sample refers only to this many of the latest frames.
constexpr std::size_t max_frames = 1U << 16U;
constexpr Cpu max_cpus = 1024;
constexpr Duration max_time{std::int64_t{1} << 62U};

struct Version {
    std::uint16_t major = major_version;
    std::uint16_t minor = minor_version;
};

struct ChunkHeader {
    std::uint16_t major = major_version;
    bool starts_with_snapshot = false;
    std::uint32_t events = 0;
    // This counts the events of all earlier chunks, and so shows how many events a gap held.
    std::uint64_t events_before = 0;
    Time first;
    Time last;
    Duration unix_offset{};
    std::uint32_t raw_bytes = 0;
    std::uint32_t stored_bytes = 0;
    std::uint32_t checksum = 0; // The checksum covers the stored bytes.
};

struct Chunk {
    ChunkHeader header;
    // The records are either raw (uncompressed) or as stored in the file.
    std::string bytes;
};

std::uint32_t checksum_of(std::string_view bytes);

std::string file_header(Version version = {});
// Returns nothing unless `bytes` starts with a valid file header.
std::optional<Version> read_file_header(std::string_view bytes);

std::string chunk_header(const ChunkHeader& header);
// Returns nothing unless `bytes` starts with a valid chunk header. If the header has another major
// version, only `major` is set.
std::optional<ChunkHeader> read_chunk_header(std::string_view bytes);

// Compresses a raw chunk, and returns the bytes to write to the file, including the header.
std::string pack(const Chunk& raw);
// Decompresses a chunk. Returns false if the result does not have the size that the header gives.
bool unpack(const Chunk& stored, std::string& raw);

} // namespace ts::trace
