// Puts records in time order. They reach the ring out of order across CPUs, and late where a hook
// dates a record from a function's entry.
#pragma once

#include "capture/record.hpp"

#include <functional>

namespace ts {

class Sorter {
public:
    void add(RecordBytes record);

    // Hands over the records up to and including `until`. Those of one time keep their order.
    void release(Time until, const std::function<void(RecordBytes)>& handler);

    // Gives back the memory that a burst has taken.
    void shrink();

private:
    struct Entry {
        Time time;
        std::size_t offset;
        std::size_t size;
    };
    std::vector<Entry> entries_;
    std::vector<std::byte> bytes_;
    std::vector<std::byte> spare_;
    bool sorted_ = true;
};

} // namespace ts
