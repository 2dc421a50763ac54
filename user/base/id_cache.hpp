#pragma once

#include <array>
#include <cstdint>

namespace ts {

// An IdCache saves the look-up in a map whose values do not move. It is for maps that are searched
// for every event.
template <typename Value> class IdCache {
public:
    // Returns null if the map has no such id.
    template <typename Map> Value* find(Map& map, std::uint64_t id) {
        const Slot& slot = slot_of(id);
        return slot.id == id && slot.value != nullptr ? slot.value : find_in_map(map, id);
    }

    // Call this when an id is erased from the map.
    void forget(std::uint64_t id) { slot_of(id) = {}; }

private:
    struct Slot {
        std::uint64_t id = 0;
        Value* value = nullptr;
    };
    static constexpr unsigned bits = 11;

    Slot& slot_of(std::uint64_t id) { return slots_[id * 0x9e3779b97f4a7c15 >> (64 - bits)]; }

    template <typename Map> [[gnu::noinline]] Value* find_in_map(Map& map, std::uint64_t id) {
        const auto found = map.find(id);
        if (found == map.end())
            return nullptr;
        slot_of(id) = {id, &found->second};
        return &found->second;
    }

    std::array<Slot, 1U << bits> slots_{};
};

} // namespace ts
