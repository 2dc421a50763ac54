// A group's time is divided into phases, so that each can be judged by itself.
#pragma once

#include "predict/demand/demand.hpp"

namespace ts {

enum class PhaseKind : std::uint8_t {
    startup, // A program started, ran flat out, and then stayed.
    job,     // The group ran flat out until it had finished some work.
    load,
    idle
};

constexpr std::string_view name_of(PhaseKind kind) {
    switch (kind) {
    case PhaseKind::startup:
        return "startup";
    case PhaseKind::job:
        return "job";
    case PhaseKind::load:
        return "load";
    case PhaseKind::idle:
        return "idle";
    }
    return {};
}

// Returns whether the phase has a fixed amount of work, so that more CPU ends it sooner.
constexpr bool has_fixed_work(std::optional<PhaseKind> kind) {
    return kind == PhaseKind::startup || kind == PhaseKind::job;
}

struct Phase {
    PhaseKind kind = PhaseKind::load;
    Interval time;
};

inline bool has_phase(const std::vector<Phase>& phases, PhaseKind kind) {
    return std::ranges::count(phases, kind, &Phase::kind) > 0;
}

// Returns phases that cover the group's time, in order. At most one of them has fixed work.
std::vector<Phase> phases_of(const Demand& demand);

} // namespace ts
