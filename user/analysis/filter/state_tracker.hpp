// This keeps a group's state up to date from its events, so that a reader can join the stream at
// any time.
#pragma once

#include "event.hpp"

namespace ts {

// Updates the state. Balances keep the values of the last snapshot, because there is no event when
// a queue is charged.
void apply_event(GroupState& state, const Event& event);

} // namespace ts
