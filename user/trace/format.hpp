// The frame of a trace: its header, and each chunk's. docs/trace-format.md is the specification.
#pragma once

#include "event.hpp"

namespace ts::trace {

// A reader opens any minor version of its own major.
constexpr std::uint16_t major_version = 1;
constexpr std::uint16_t minor_version = 0;

constexpr std::string_view magic = "\x89TSCOPE\n";
constexpr std::string_view sync_marker = "\xf5\x9c\x1b\xa7TSCK";
constexpr std::size_t file_header_bytes = 16;
constexpr std::size_t chunk_header_bytes = 64;

// What a reader refuses, before it takes memory for it.
constexpr std::uint32_t max_chunk_bytes = 32U << 20U;
constexpr std::uint64_t max_text_bytes = 1U << 20U;
constexpr std::uint64_t max_list_items = 1U << 22U; // in all the lists of one record
constexpr std::size_t max_groups = 1U << 16U;       // at one time
constexpr std::size_t max_threads = 1U << 18U;      // in one chunk
constexpr Cpu max_cpus = 1024;
constexpr Duration latest_time{std::int64_t{1} << 62U};

struct Version {
    std::uint16_t major = major_version;
    std::uint16_t minor = minor_version;
};

struct ChunkHeader {
    std::uint16_t major = major_version;
    bool starts_with_snapshot = false;
    std::uint32_t events = 0;
    std::uint64_t events_before = 0; // in all earlier chunks, which tells how many a gap held
    Time first;
    Time last;
    Duration unix_offset{};
    std::uint32_t raw_bytes = 0;
    std::uint32_t stored_bytes = 0;
    std::uint32_t checksum = 0; // of the stored bytes
};

struct Chunk {
    ChunkHeader header;
    std::string bytes; // its records, raw or as stored
};

std::uint32_t checksum_of(std::string_view bytes);

std::string file_header(Version version = {});
// Nothing unless `bytes` start with a sound one.
std::optional<Version> read_file_header(std::string_view bytes);

std::string chunk_header(const ChunkHeader& header);
// Nothing unless `bytes` start with a sound one. One of another major version has only `major`.
std::optional<ChunkHeader> read_chunk_header(std::string_view bytes);

// The raw chunk as it goes in the file, header and all.
std::string pack(const Chunk& raw);
// False if the stored bytes do not give as many raw ones as the header says.
bool unpack(const Chunk& stored, std::string& raw);

} // namespace ts::trace
