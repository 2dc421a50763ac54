// KnownHellos counts the TLS handshakes that each cgroup has completed, by the size of their
// ClientHello. One kind of client always sends the same size.
#pragma once

#include "event.hpp"

#include <map>

namespace ts {

class KnownHellos {
public:
    void add(GroupId member, std::uint32_t bytes) {
        constexpr std::size_t max_entries = 4096;
        if (counts_.size() >= max_entries)
            counts_.clear();
        ++counts_[{member, bytes}];
    }

    void remove(GroupId member, std::uint32_t bytes) { --counts_.at({member, bytes}); }

    [[nodiscard]] std::uint64_t count(GroupId member, std::uint32_t bytes) const {
        const auto found = counts_.find({member, bytes});
        return found != counts_.end() ? found->second : 0;
    }

private:
    std::map<std::pair<GroupId, std::uint32_t>, std::uint64_t> counts_;
};

} // namespace ts
