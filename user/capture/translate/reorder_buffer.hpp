// ReorderBuffer sorts records by time. Records from different CPUs reach the ring buffer out of
// order, and a record is late if an exit hook gives it the time of the function's entry.
#pragma once

#include "capture/translate/record.hpp"

#include <array>
#include <deque>
#include <functional>
#include <list>
#include <queue>

namespace ts {

class ReorderBuffer {
public:
    void add(RecordBytes record);

    // Passes on the records up to and including `until`. Records with the same time keep their
    // order.
    void release(Time until, const std::function<void(RecordBytes)>& handler);

    // Frees the memory that was needed for a peak in the number of records.
    void shrink() { spare_.clear(); }

private:
    // A record is copied once into a block, and stays there until it is released.
    struct Block {
        std::size_t used = 0;
        std::size_t records = 0;
        std::array<std::byte, 32U << 10U> bytes{};
    };
    struct Entry {
        Time time;
        std::uint64_t number;
        RecordBytes bytes;
        Block* block;

        bool operator>(const Entry& other) const {
            return time != other.time ? time > other.time : number > other.number;
        }
    };

    std::list<Block> blocks_;
    std::list<Block> spare_;
    std::deque<Entry> in_order_;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> late_;
    std::uint64_t added_ = 0;
};

} // namespace ts
