#include "capture/translate/reorder_buffer.hpp"

namespace ts {

void ReorderBuffer::start_block() {
    if (!blocks_.empty())
        blocks_.back().latest = latest_;
    if (spare_.empty())
        spare_.emplace_back();
    blocks_.splice(blocks_.end(), spare_, spare_.begin());
    blocks_.back().latest = Time::max();
    free_ = blocks_.back().bytes;
}

void ReorderBuffer::free_blocks(Time released) {
    while (blocks_.size() > 1 && blocks_.front().latest <= released)
        spare_.splice(spare_.begin(), blocks_, blocks_.begin());
}

void ReorderBuffer::add_late(const Entry& entry) {
    late_.push({entry, late_count_++});
}

RecordBytes ReorderBuffer::take_late() {
    const RecordBytes bytes = late_.top().bytes;
    late_.pop();
    return bytes;
}

void ReorderBuffer::shrink() {
    spare_.clear();
    in_order_.shrink_to_fit();
}

} // namespace ts
