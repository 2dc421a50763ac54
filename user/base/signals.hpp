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

// A thread that is started while this lives takes no signal. A closed pipe or a size limit comes to
// it as a failed write.
class NoSignals {
public:
    NoSignals();
    NoSignals(const NoSignals&) = delete;
    NoSignals& operator=(const NoSignals&) = delete;
    ~NoSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_{};
};

// Undoes Signals, for a wait that might never end.
void let_signals_kill();

// From then on SIGUSR1 does not end the process, and the second tells whether one has come.
void catch_user_signal();
bool take_user_signal();

// Ctrl-C reaches every process of a pipeline. This lets the last one read on to the end.
void survive_one_interrupt();

} // namespace ts
