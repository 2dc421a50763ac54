// Signals as something to poll for, so that a trace ends in good order.
#pragma once

#include "base/file.hpp"

#include <csignal>

namespace ts {

// Blocks the signals for the rest of the process's life: a second Ctrl-C must not cut short the
// totals, or the removal of a temporary group.
class Signals {
public:
    Signals();

    // Readable when one has come, or a child has exited.
    [[nodiscard]] int fd() const { return fd_.get(); }
    bool asked_to_end();

    // For a child to start with.
    [[nodiscard]] const sigset_t& original_mask() const { return original_mask_; }

private:
    sigset_t original_mask_{};
    Fd fd_;
    bool asked_to_end_ = false;
};

// Undoes that, for a wait that might never end.
void let_signals_kill();

// Ctrl-C reaches every process of a pipeline. This lets the last one read on to the end.
void survive_one_interrupt();

} // namespace ts
