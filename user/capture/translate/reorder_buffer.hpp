// ReorderBuffer sorts records by time. Records from different CPUs reach the ring buffer out of
// order, and a record is late if an exit hook gives it the time of the function's entry.
#pragma once

#include "capture/translate/record.hpp"

#include <array>
#include <functional>
#include <list>
#include <queue>

namespace ts {

class ReorderBuffer {
public:
    void add(Time time, RecordBytes record) {
        if (record.size() > free_.size())
            start_block();
        const Entry entry{time, free_.first(record.size())};
        std::memcpy(free_.data(), record.data(), record.size());
        free_ = free_.subspan(record.size());
        latest_ = std::max(latest_, time);
        if (in_order_.empty() || in_order_.back().time <= time)
            in_order_.push_back(entry);
        else
            add_late(entry);
    }

    // Passes on the records up to and including `until`. Records with the same time keep their
    // order.
    template <typename Handler> void release(Time until, Handler handler) {
        auto next = in_order_.begin();
        for (; next != in_order_.end() && next->time <= until; ++next) {
            // A late record was added after all others with its time.
            while (!late_.empty() && late_.top().time < next->time)
                handler(take_late());
            handler(next->bytes);
        }
        while (!late_.empty() && late_.top().time <= until)
            handler(take_late());
        in_order_.erase(in_order_.begin(), next);
        free_blocks(until);
    }

    // Frees the memory that was needed for a peak in the number of records.
    void shrink();

private:
    // A record is copied once into a block, and stays there until it is released.
    struct Block {
        Time latest = Time::max(); // No record in it is later. This is set when it is full.
        std::array<std::byte, 32U << 10U> bytes{};
    };
    struct Entry {
        Time time;
        RecordBytes bytes;
    };
    struct LateEntry : Entry {
        std::uint64_t number;

        bool operator>(const LateEntry& other) const {
            return time != other.time ? time > other.time : number > other.number;
        }
    };

    void start_block();
    void free_blocks(Time released);
    void add_late(const Entry& entry);
    RecordBytes take_late();

    std::list<Block> blocks_;
    std::list<Block> spare_;
    std::span<std::byte> free_; // This is the rest of the last block.
    Time latest_;
    std::vector<Entry> in_order_;
    std::priority_queue<LateEntry, std::vector<LateEntry>, std::greater<>> late_;
    std::uint64_t late_count_ = 0;
};

} // namespace ts
