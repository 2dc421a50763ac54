#include "capture/translate/reorder_buffer.hpp"

namespace ts {

void ReorderBuffer::add(RecordBytes record) {
    if (blocks_.empty() || blocks_.back().used + record.size() > blocks_.back().bytes.size()) {
        if (spare_.empty())
            spare_.emplace_back();
        blocks_.splice(blocks_.end(), spare_, spare_.begin());
        blocks_.back().used = 0;
    }
    Block& block = blocks_.back();
    const std::span copy(block.bytes.data() + block.used, record.size());
    std::memcpy(copy.data(), record.data(), record.size());
    block.used += record.size();
    ++block.records;

    const Entry entry{time_of(decode<ts_header>(record)), added_++, copy, &block};
    if (in_order_.empty() || in_order_.back().time <= entry.time)
        in_order_.push_back(entry);
    else
        late_.push(entry);
}

void ReorderBuffer::release(Time until, const std::function<void(RecordBytes)>& handler) {
    while (!in_order_.empty() || !late_.empty()) {
        const bool is_late =
            in_order_.empty() || (!late_.empty() && in_order_.front() > late_.top());
        const Entry entry = is_late ? late_.top() : in_order_.front();
        if (entry.time > until)
            break;
        if (is_late)
            late_.pop();
        else
            in_order_.pop_front();
        handler(entry.bytes);
        --entry.block->records;
    }
    while (!blocks_.empty() && blocks_.front().records == 0)
        spare_.splice(spare_.begin(), blocks_, blocks_.begin());
}

} // namespace ts
