#include "capture/loader/rcu_wait.hpp"

#include "base/file.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/signals.hpp"
#include "capture/loader/ring.hpp"
#include "capture/loader/state_dump.hpp"
#include "node/host_info.hpp"
#include "probes.skel.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr auto patience = 3s;

// A thread keeps its CPU until the next tick, whatever its quota is. The group must then pay that
// time back before its next thread can run.
class Turn {
public:
    explicit Turn(const ts_cgroup& group) : id_(group.id) {}

    void add(RecordBytes record) {
        const auto header = decode<ts_header>(record);
        if (header.cgroup_id != id_)
            return;
        if (header.kind == TS_TASK_THROTTLE) {
            ++threads_;
        } else if (header.kind == TS_BANDWIDTH_STATE) {
            limit_ = decode<ts_bandwidth_record>(record);
        } else if (header.kind == TS_RUNNABLE_SCAN) {
            debt_ = to_duration(decode<ts_scan_record>(record).debt);
            for_each_scanned_queue(
                record, [&](const ts_scanned_queue& queue) { threads_ += queue.runnable; });
        }
    }

    [[nodiscard]] Duration length(Duration tick) const {
        if (limit_.quota == 0 || limit_.quota == TS_RUNTIME_INF)
            return {};
        const auto needed = static_cast<std::uint64_t>((debt_ + threads_ * tick).count());
        return to_duration(needed / limit_.quota * limit_.period);
    }

private:
    GroupId id_;
    std::int64_t threads_ = 0;
    Duration debt_{};
    ts_bandwidth_record limit_{};
};

// The child of a process with threads may only make system calls. `kept` is sorted.
[[noreturn]] void close_last(const std::vector<int>& kept, int parent) {
    unsigned first = 0;
    for (const int number : kept) {
        if (const auto next = static_cast<unsigned>(number); next > first)
            close_range(first, next - 1, 0);
        first = static_cast<unsigned>(number) + 1;
    }
    close_range(first, UINT_MAX, 0);
    char nothing = 0;
    std::ignore = read(parent, &nothing, 1);
    for (const int number : kept) {
        if (number != parent)
            close(number);
    }
    _exit(0);
}

} // namespace

Duration longest_turn(const probes_bpf& skeleton) {
    Ring ring(bpf_map__fd(skeleton.maps.ring), bpf_map__max_entries(skeleton.maps.ring));
    Duration longest{};
    for (const ts_cgroup& group : dump_cgroup_list(skeleton).cgroups) {
        if (group.throttled == 0)
            continue;
        Turn turn(group);
        dump_group(skeleton, TS_DUMP_GROUP_STATE, group);
        ring.drain([&](RecordBytes record) { turn.add(record); });
        longest = std::max(longest, turn.length(tick_length()));
    }
    return longest;
}

// Only the last close of a link removes its hook. So the child waits until the parent has closed
// its own copies.
void detach_fentry_hooks(std::vector<std::shared_ptr<bpf_link>> links) {
    std::array<int, 2> ends{};
    if (links.empty() || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        return;
    const Fd to_child(ends[0]);
    Fd to_parent(ends[1]);
    std::vector<int> kept{to_parent.get()};
    for (const auto& link : links)
        kept.push_back(bpf_link__fd(link.get()));
    std::ranges::sort(kept);
    const pid_t child = fork();
    if (child == 0)
        close_last(kept, to_parent.get());
    to_parent = {};
    links.clear();
    shutdown(to_child.get(), SHUT_WR);

    pollfd exited{to_child.get(), POLLIN, 0};
    if (poll(&exited, 1, patience / 1ms) == 0)
        inform(format("The kernel is still removing the probes, because it must wait for throttled "
                      "threads to run. Process {} stays until then.",
                      child));
    else if (child > 0)
        waitpid(child, nullptr, 0);
}

WaitNotice::WaitNotice(const char* action, Duration turn) {
    if (turn <= longest_harmless_turn)
        return;
    const SignalBlocker block_signals;
    thread_ = std::jthread([this, action](const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        if (!stopped_.wait_for(lock, stop, patience, [&] { return stop.stop_requested(); }))
            inform(
                format("Waiting for the kernel to {} the probes, for which every throttled thread "
                       "must run once. No signal can end this wait, but raising the smallest "
                       "CPU limits does.",
                       action));
    });
}

} // namespace ts
