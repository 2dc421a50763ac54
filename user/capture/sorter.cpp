#include "capture/sorter.hpp"

namespace ts {

void Sorter::add(RecordBytes record) {
    const Time time = time_of(decode<ts_header>(record));
    sorted_ = sorted_ && (entries_.empty() || entries_.back().time <= time);
    entries_.push_back({time, bytes_.size(), record.size()});
    bytes_.insert(bytes_.end(), record.begin(), record.end());
}

void Sorter::release(Time until, const std::function<void(RecordBytes)>& handler) {
    if (!sorted_)
        std::ranges::stable_sort(entries_, {}, &Entry::time);
    sorted_ = true;

    const auto bytes_of = [&](const Entry& entry) {
        return RecordBytes(bytes_).subspan(entry.offset, entry.size);
    };
    const auto kept = std::ranges::upper_bound(entries_, until, {}, &Entry::time);
    if (kept == entries_.begin())
        return;
    std::for_each(entries_.begin(), kept, [&](const Entry& entry) { handler(bytes_of(entry)); });
    entries_.erase(entries_.begin(), kept);

    spare_.clear();
    for (Entry& entry : entries_) {
        const RecordBytes record = bytes_of(entry);
        entry.offset = spare_.size();
        spare_.insert(spare_.end(), record.begin(), record.end());
    }
    bytes_.swap(spare_);
}

void Sorter::shrink() {
    entries_.shrink_to_fit();
    bytes_.shrink_to_fit();
    spare_ = std::vector<std::byte>();
}

} // namespace ts
