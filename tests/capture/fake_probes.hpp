// FakeProbes lets a test make up orders of records that a real kernel produces only rarely. The
// tests in vmtests/ check that the probes send the right records.
#pragma once

#include "base/format.hpp"
#include "capture/translate/translator.hpp"
#include "support.hpp"

namespace ts {

constexpr GroupId root = 1;
constexpr GroupId pod = 2;
constexpr GroupId app = 3;

template <typename Record> RecordBytes bytes_of(const Record& record) {
    return std::as_bytes(std::span(&record, 1));
}

// FakeProbes passes records to a translator, and keeps the events as short strings.
class FakeProbes : private EventSink {
public:
    explicit FakeProbes(KernelModel model) : translator_(model, true, *this) {
        name(app, pod, "app");
        name(pod, root, "pod");
        name(root, 0, "");
        dump_bandwidth(pod, 0);
        dump_bandwidth(app, 0);
        EXPECT_THAT(events(), ElementsAre("2 appeared /pod", "3 appeared /pod/app"));
    }

    void name(GroupId id, GroupId parent, const std::string& text) {
        ts_name_record record{header(TS_NAME, id), parent, {}};
        text.copy(record.name, text.size());
        send(record);
    }

    void dump_bandwidth(GroupId id, __u64 throttled_time) {
        const ts_counters counters{throttled_time, 0, 0};
        send(ts_bandwidth_record{header(TS_BANDWIDTH_STATE, id), id, 50'000'000, 100'000'000, 0, 0,
                                 counters, counters});
    }

    // `counts` has the runnable threads of each CPU. `running` can be added to a count.
    static constexpr __u32 running = 1U << 31U;
    void scan(GroupId id, const std::vector<__u32>& counts, __u64 began_ago = 0) {
        std::vector<ts_scanned_queue> queues;
        for (std::size_t cpu = 0; cpu < counts.size(); ++cpu) {
            if (counts[cpu] > 0)
                queues.push_back({static_cast<__u16>(cpu),
                                  counts[cpu] >= running ? __u16{1} : __u16{0},
                                  counts[cpu] & ~running, 0});
        }
        send_scan(
            {header(TS_RUNNABLE_SCAN, id, 0, TS_ANY_THROTTLED), 0, time_ - began_ago, 0, 0, {}},
            queues);
    }

    void queue(ts_kind kind, GroupId id, __u16 cpu, __u64 runnable, int flags = 0,
               Duration balance = {}, Duration charged = {}, Duration amount = {}) {
        send(ts_queue_record{header(kind, id, cpu, flags), runnable, balance.count(),
                             __u64(charged.count()), __u64(amount.count()), 0});
    }

    void thread(ts_kind kind, GroupId id, __u16 cpu, __u32 tid, int flags = 0) {
        send(ts_thread_record{header(kind, id, cpu, flags), tid, 0});
    }

    template <typename Record> void send(const Record& record) {
        translator_.apply(bytes_of(record));
    }

    void limit(ts_kind kind, GroupId id, __u64 quota, __u64 address) {
        send(ts_bandwidth_record{header(kind, id), address, quota, 100'000'000, 0, 0, {}, {}});
    }

    // The scan reads only these CPUs, and finds what each has used since the cgroup was created.
    void scan_usage(GroupId id, const std::map<__u16, Duration>& usage,
                    std::optional<ts_grant_counts> grants = {}, __u32 serial = 1) {
        std::vector<ts_scanned_queue> queues;
        queues.reserve(usage.size());
        for (const auto& [cpu, used] : usage)
            queues.push_back({cpu, 0, 0, __u64(used.count())});
        const int flags = TS_WITH_USAGE | (grants ? TS_WITH_GRANTS : 0);
        send_scan({header(TS_RUNNABLE_SCAN, id, 0, flags), 0, time_, 0, serial,
                   grants.value_or(ts_grant_counts{})},
                  queues);
    }

    // Sends the totals of thread 77, which is on CPU 0 and started after the groups were found.
    void usage(GroupId id, int flags, Duration ran, Duration waited = {}, Duration last_wait = {}) {
        send(ts_usage_record{{header(TS_USAGE, id, 0, flags), 77, 77, first_time + 1, "worker"},
                             __u64(ran.count()),
                             __u64(waited.count()),
                             0,
                             __u64(last_wait.count()),
                             0});
    }

    void wait(Duration duration) { time_ += __u64(duration.count()); }

    // Advances the time, and returns the events that were emitted since the last call.
    std::vector<std::string> events() {
        time_ += 1000;
        translator_.advance_to(Time(Duration(time_)));
        return std::exchange(events_, {});
    }

    Translator& translator() { return translator_; }

    [[nodiscard]] ts_header header(ts_kind kind, GroupId id, __u16 cpu = 0, int flags = 0) const {
        return {time_, id, 0, cpu, static_cast<__u8>(kind), static_cast<__u8>(flags)};
    }

private:
    void send_scan(ts_scan_record record, const std::vector<ts_scanned_queue>& queues) {
        record.queues = static_cast<__u32>(queues.size());
        std::vector<std::byte> bytes;
        for (const RecordBytes part : {bytes_of(record), std::as_bytes(std::span(queues))})
            std::ranges::copy(part, std::back_inserter(bytes));
        translator_.apply(bytes);
    }

    static std::string describe(const event::Appeared& it) {
        return "appeared " + it.state->identity.path;
    }
    static std::string describe(const event::Renamed& it) { return "is now " + it.identity->path; }
    static std::string describe(const event::Removed& /*it*/) { return "removed"; }
    static std::string describe(const event::Loss& /*it*/) { return "loss"; }
    static std::string describe(const event::Throttled& it) {
        return format("throttled@{}", it.cpu);
    }
    static std::string describe(const event::Unthrottled& it) {
        return format("unthrottled@{}", it.cpu);
    }
    static std::string describe(const event::Runnable& it) {
        return format("runnable {}", it.threads);
    }
    static std::string describe(const event::Waiting& it) {
        return format("waiting@{} {}", it.cpu, it.threads);
    }
    static std::string describe(const event::Granted& it) {
        return format("{} {}us", std::array{"slice", "refill", "return"}[std::size_t(it.kind)],
                      it.amount / 1us);
    }
    static std::string describe(const event::CpuTime& it) {
        return format("used {}us", it.used / 1us);
    }
    static std::string describe(const event::Usage& it) {
        return format("thread ran {}us, stalled {}us, queued {}us", it.times.cpu / 1us,
                      it.times.stalled / 1us, it.times.run_queue_wait / 1us);
    }
    template <typename Other> static std::string describe(const Other& /*it*/) { return "other"; }

    void accept(const Event& event) override {
        const auto text = std::visit([](const auto& what) { return describe(what); }, event.what);
        events_.push_back(format("{} {}", event.group, text));
    }

    static constexpr __u64 first_time = 1'000'000;
    __u64 time_ = first_time;
    std::vector<std::string> events_;
    Translator translator_;
};

} // namespace ts
