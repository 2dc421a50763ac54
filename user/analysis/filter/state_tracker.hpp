// A group's state, kept up to date from its events, so that a stream can be joined at any moment.
#pragma once

#include "event.hpp"

namespace ts {

// Balances stay as the last snapshot had them, since charges have no events.
void apply_event(GroupState& state, const Event& event);

} // namespace ts
