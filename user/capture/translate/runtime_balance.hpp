// One run queue's account with the pool. The kernel's functions that move runtime are inlined, but
// between two sightings of a queue, Δbalance + Δcharged = slices + refills − returns.
#pragma once

#include "event.hpp"

namespace ts {

class RuntimeBalance {
public:
    struct Transfer {
        // None for time that the group's entity counted, and that no thread used or paid for.
        std::optional<GrantKind> kind;
        Duration amount;
    };

    // What the queue can have been doing since it was last seen.
    enum class State : std::uint8_t {
        running,            // each slice has had its own record
        running_unhooked,   // some slices have not
        throttled,          // and its threads still charged for what they do in the kernel
        after_distribution, // the same, and a timer has since handed out the pool
        dequeued,           // throttled by a classic kernel
    };

    // Gives what has moved since the last sighting, if there was one.
    std::optional<Transfer> observe(Duration balance, Duration charged, State state);

    // After a movement that is known otherwise.
    void set(Duration balance, Duration charged) { last_ = {balance, charged}; }

    // After a loss, or a write to the limit, which resets every balance.
    void reset() { last_.reset(); }

    [[nodiscard]] Duration balance() const { return last_ ? last_->balance : Duration(); }

private:
    struct Sample {
        Duration balance;
        Duration charged;
    };
    std::optional<Sample> last_;
};

} // namespace ts
