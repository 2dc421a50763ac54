// Who spent a group's quota and who waited: by thread, by member, and behind which rivals.
#pragma once

#include "analysis/detect/results.hpp"
#include "domain/thread_table.hpp"

#include <map>

namespace ts {

struct Share : Times {
    Duration cpu_in_stalled_periods{};

    Share& operator+=(const Share& more) {
        Times::operator+=(more);
        cpu_in_stalled_periods += more.cpu_in_stalled_periods;
        return *this;
    }
    [[nodiscard]] Duration weight() const { return cpu + stalled + held + queued; }
};

// In bounded memory: the lightest are folded into one with the id 0.
class CgroupShares {
public:
    struct Entry {
        std::shared_ptr<const Identity> identity; // null if it is not known
        Share share;
    };

    void add(GroupId id, const std::shared_ptr<const Identity>& identity, const Share& share);
    void merge(const CgroupShares& other);
    [[nodiscard]] const std::map<GroupId, Entry>& entries() const { return entries_; }

private:
    std::map<GroupId, Entry> entries_;
};

struct Shares {
    Share total;
    ThreadTable<Share> threads;
    CgroupShares members;
    CgroupShares rivals; // with only `queued`, which is an estimate

    void add(const GroupInfo& group, const ThreadUse& use);
    void merge(const Shares& other);
};

// Some threads together.
struct Party {
    Thread who;                             // with 0 for the ids that they do not share
    std::optional<std::size_t> threads = 0; // unknown if some were folded
    Share share;
};

enum class RollUp : std::uint8_t { thread, process, name };

// Those with any of `measure`, the most first.
std::vector<Party> roll_up(const Shares& shares, RollUp by, Duration Share::*measure);
std::vector<std::pair<GroupId, CgroupShares::Entry>> ranked(const CgroupShares& cgroups);

} // namespace ts
