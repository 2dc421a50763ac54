// Logs are not in time order, and can be larger than memory. SortedRecords sorts their records in
// runs of a fixed size. If there are several runs, they are kept in a temporary file with no name.
#pragma once

#include "base/file.hpp"
#include "request_logs/record.hpp"

#include <span>

namespace ts::request_logs {

class SortedRecords {
public:
    static constexpr std::size_t default_run_length = 1U << 21U; // A run then takes 48 MiB.

    explicit SortedRecords(std::size_t run_length = default_run_length) : run_length_(run_length) {}

    // These throw an Error if the temporary file cannot be written.
    void add(const Record& record);
    void finish(); // Call it once, after the last add().

    // A Cursor merges the runs, and gives the records in the order in which they ended.
    class Cursor {
    public:
        // The first record is the first one that ended after `after`.
        Cursor(const SortedRecords& records, WallTime after);

        // Returns null after the last record.
        [[nodiscard]] const Record* current() const {
            return heap_.empty() ? nullptr : &heap_.front()->loaded.front();
        }
        void advance();

    private:
        struct Run {
            std::uint64_t next = 0; // These are positions in the file, counted in records.
            std::uint64_t end = 0;
            std::vector<Record> buffer = {};
            std::span<const Record> loaded = {};
        };

        static bool ends_later(const Run* one, const Run* other);
        bool load(Run& run) const;

        const SortedRecords& records_;
        std::vector<Run> runs_;
        std::vector<Run*> heap_;
    };

private:
    void spill();
    void read(std::uint64_t position, std::span<Record> into) const;
    [[nodiscard]] std::uint64_t first_after(WallTime time, std::uint64_t begin,
                                            std::uint64_t end) const;

    std::size_t run_length_;
    std::vector<Record> in_memory_;
    Fd file_;
    std::uint64_t spilled_ = 0;
};

} // namespace ts::request_logs
