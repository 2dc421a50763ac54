#include "domain/thread_table.hpp"

namespace ts {

std::string name_stem(std::string_view comm) {
    constexpr std::string_view digits = "0123456789";
    constexpr std::string_view separators = " #-_/:.";
    std::string stem;
    for (std::size_t next = 0; next < comm.size();) {
        const std::size_t start = std::min(comm.find_first_of(digits, next), comm.size());
        const std::size_t end = std::min(comm.find_first_not_of(digits, start), comm.size());
        stem += comm.substr(next, start - next);
        // Digits within a word, as in C2 or k8s, are part of the word.
        const bool is_separate =
            !stem.empty() && separators.find(stem.back()) != std::string_view::npos &&
            end < comm.size() && separators.find(comm[end]) != std::string_view::npos;
        if (start < end && (is_separate || end == comm.size()))
            stem.erase(stem.find_last_not_of(separators) + 1);
        else
            stem += comm.substr(start, end - start);
        next = end;
    }
    return stem.empty() ? std::string(comm) : stem;
}

Thread combined_thread(const Thread& thread) {
    if (thread.tid != 0)
        return {thread.pid, 0, {}, name_stem(thread.comm)};
    return {0, 0, {}, thread.pid != 0 ? thread.comm : "other"};
}

} // namespace ts
