// A ThreadTable holds totals for each thread, in bounded memory. When there are too many threads,
// those with the least time are combined. They are first combined by name within their process,
// then by name across processes, and finally into one entry.
#pragma once

#include "event.hpp"

#include <algorithm>
#include <unordered_map>

namespace ts {

// Turns `GC Thread#3` into `GC Thread`, and `pool-2-thread-17` into `pool-thread`.
std::string name_stem(std::string_view comm);

// Returns the entry that the thread is combined into next. The last such entry has no ids, and is
// called `other`.
Thread combined_thread(const Thread& thread);

// `Totals` must have += and weight().
template <typename Totals> class ThreadTable {
public:
    struct Entry {
        std::shared_ptr<const Thread> thread; // This has the thread's latest name.
        GroupId member = 0;
        Totals totals;
    };

    // The table shrinks to this size when it has more than twice as many entries.
    static constexpr std::size_t entries_kept = 128;

    void add(const std::shared_ptr<const Thread>& thread, GroupId member, const Totals& totals) {
        insert(thread, member, totals);
        if (entries_.size() > 2 * entries_kept)
            shrink_to(entries_kept);
    }

    void merge(const ThreadTable& other) {
        for (const Entry& entry : other.entries_)
            add(entry.thread, entry.member, entry.totals);
    }

    // Returns the entries in the order in which they were added.
    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

    void shrink_to(std::size_t max_entries) {
        while (entries_.size() > max_entries) {
            std::vector<Entry> all = std::move(entries_);
            clear();
            std::ranges::stable_sort(all, std::greater(),
                                     [](const Entry& one) { return one.totals.weight(); });
            for (std::size_t i = 0; i < all.size(); ++i) {
                const Entry& entry = all[i];
                if (i < max_entries / 2) {
                    insert(entry.thread, entry.member, entry.totals);
                } else {
                    const auto combined =
                        std::make_shared<const Thread>(combined_thread(*entry.thread));
                    insert(combined, *combined == *entry.thread ? 0 : entry.member, entry.totals);
                }
            }
        }
        entries_.shrink_to_fit();
        index_by_key_.rehash(0);
    }

    void clear() {
        entries_.clear();
        if (!index_by_key_.empty())
            index_by_key_.clear();
    }

private:
    static bool is_same(const Entry& entry, const Thread& thread, GroupId member) {
        const Thread& known = *entry.thread;
        return entry.member == member && known.tid == thread.tid && known.pid == thread.pid &&
               known.started == thread.started && (thread.tid != 0 || known.comm == thread.comm);
    }

    static std::size_t key_of(const Thread& thread) {
        return thread.tid != 0 ? thread.tid : std::hash<std::string>()(thread.comm) + thread.pid;
    }

    // Most tables hold a few threads for one period. Searching them is cheaper than an index.
    static constexpr std::size_t max_entries_without_index = 12;

    Entry* find(const Thread& thread, GroupId member) {
        if (entries_.size() <= max_entries_without_index) {
            for (Entry& entry : entries_) {
                if (is_same(entry, thread, member))
                    return &entry;
            }
            return nullptr;
        }
        for (std::size_t i = index_by_key_.size(); i < entries_.size(); ++i)
            index_by_key_.emplace(key_of(*entries_[i].thread), i);
        for (auto [candidate, end] = index_by_key_.equal_range(key_of(thread)); candidate != end;
             ++candidate) {
            if (Entry& entry = entries_[candidate->second]; is_same(entry, thread, member))
                return &entry;
        }
        return nullptr;
    }

    void insert(const std::shared_ptr<const Thread>& thread, GroupId member, const Totals& totals) {
        Entry* entry = find(*thread, member);
        if (entry == nullptr)
            return entries_.push_back({thread, member, totals});
        if (entry->thread != thread && entry->thread->comm != thread->comm)
            entry->thread = thread;
        entry->totals += totals;
    }

    std::vector<Entry> entries_;
    std::unordered_multimap<std::size_t, std::size_t> index_by_key_;
};

} // namespace ts
