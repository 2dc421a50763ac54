// Puts records in time order. They reach the ring out of order across CPUs, and late where a hook
// dates a record from a function's entry.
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

    // Hands over the records up to and including `until`. Those of one time keep their order.
    void release(Time until, const std::function<void(RecordBytes)>& handler);

    // Gives back the memory that a burst has taken.
    void shrink() { spare_.clear(); }

private:
    // A record is copied once, and stays there until it is handed over.
    struct Block {
        std::size_t used = 0;
        std::size_t records = 0;
        std::array<std::byte, 16U << 10U> bytes{};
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
