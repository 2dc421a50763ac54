// To remove an fentry hook, the kernel waits for a grace period of Tasks RCU, which lasts until
// every runnable thread on the node has run. Under a small limit that can take seconds for each
// hook. No signal ends the wait, and all other changes to function hooks queue up behind it.
#pragma once

#include "event.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

struct probes_bpf;
struct bpf_link;

namespace ts {

constexpr Duration longest_harmless_turn = std::chrono::seconds(1);

// Estimates how long it takes until each throttled thread on the node has run once. Call it before
// the hooks are attached, because it empties the ring buffer.
Duration longest_turn(const probes_bpf& skeleton);

// Removes fentry hooks in a child process. If that takes more than a few seconds, this says why and
// returns, so that the tracer can exit.
void detach_fentry_hooks(std::vector<std::shared_ptr<bpf_link>> links);

// Explains the wait if some turn is long, and this object still exists after a few seconds.
// `action` is like "attach".
class WaitNotice {
public:
    WaitNotice(const char* action, Duration turn);

private:
    std::mutex mutex_;
    std::condition_variable_any stopped_;
    std::jthread thread_;
};

} // namespace ts
