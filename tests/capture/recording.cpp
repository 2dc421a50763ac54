#include "capture/recording.hpp"

#include "base/error.hpp"
#include "base/format.hpp"

#include <zlib.h>

#include <cerrno>
#include <cstddef>
#include <utility>

namespace ts::fixture {
namespace {

// Increase this whenever the fields of Recording or Step change.
constexpr std::uint64_t file_format_version = 2;

constexpr const char* how_to_record =
    "Record the fixtures again with: cmake --build build --target capture_fixtures";

// A File is a gzip file that holds values in the machine's own byte order. The same code reads and
// writes it, so that the two cannot disagree.
class File {
public:
    enum class Mode : std::uint8_t { read, write };

    File(const std::string& path, Mode mode)
        : path_(path), mode_(mode),
          file_(gzopen(path.c_str(), mode == Mode::read ? "rb" : "wb9"), gzclose) {
        if (!file_)
            throw Error(ExitStatus::failed, with_reason("cannot open " + path, errno));
    }

    template <typename... Values> void transfer(Values&... values) { (transfer_one(values), ...); }

    void close() {
        if (gzclose(file_.release()) != Z_OK)
            fail();
    }

private:
    template <typename Value> static constexpr bool is_plain = std::is_trivially_copyable_v<Value>;

    [[noreturn]] void fail() const {
        if (mode_ == Mode::write)
            throw Error(ExitStatus::failed, with_reason("cannot write " + path_, errno));
        throw Error(ExitStatus::failed, format("{} is damaged. {}", path_, how_to_record));
    }

    void transfer_bytes(void* bytes, std::size_t size) {
        const std::size_t done = mode_ == Mode::read ? gzfread(bytes, 1, size, file_.get())
                                                     : gzfwrite(bytes, 1, size, file_.get());
        if (done != size)
            fail();
    }

    template <typename Value> void transfer_one(Value& value) {
        static_assert(is_plain<Value>);
        transfer_bytes(&value, sizeof(value));
    }

    template <typename Value> void transfer_one(std::vector<Value>& values) {
        constexpr std::uint32_t max_size = 1U << 20U;
        auto size = static_cast<std::uint32_t>(values.size());
        transfer_one(size);
        if (size > max_size)
            fail();
        values.resize(size);
        if constexpr (is_plain<Value>) {
            transfer_bytes(values.data(), size * sizeof(Value));
        } else {
            for (Value& value : values)
                transfer_one(value);
        }
    }

    void transfer_one(CgroupList& list) { transfer(list.cgroups, list.left_out, list.is_finished); }

    void transfer_one(Step& step) {
        transfer(step.drains, step.cgroup_lists, step.thread_dumps, step.drops, step.skipped_runs,
                 step.oldest_pending_slices, step.times, step.unix_offsets);
    }

    void transfer_one(Recording& recording) {
        transfer(recording.model, recording.sees_every_slice, recording.ring_bytes, recording.cpus,
                 recording.slice, recording.tick, recording.end, recording.steps);
    }

    std::string path_;
    Mode mode_;
    std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
};

// The file holds only the values, so that renaming a field does not make the fixtures stale.
void check_layout(const std::string& path, const std::vector<std::uint64_t>& recorded,
                  const std::vector<LayoutValue>& layout) {
    const auto fail = [&](const std::string& difference) {
        throw Error(
            ExitStatus::failed,
            format("the record layout in records.h has changed since {} was recorded: {}. {}", path,
                   difference, how_to_record));
    };
    if (recorded.size() != layout.size())
        fail(format("it had {} values and now has {}", recorded.size(), layout.size()));
    for (std::size_t i = 0; i < layout.size(); ++i) {
        if (recorded[i] != layout[i].value)
            fail(format("{} was {} and is now {}", layout[i].name, recorded[i], layout[i].value));
    }
}

} // namespace

std::vector<LayoutValue> current_layout() {
    // clang-format off
#define VALUE(expression) LayoutValue{#expression, expression}
#define FIELD(type, field) VALUE(offsetof(type, field)), VALUE(sizeof(type::field))
    return {
        VALUE(file_format_version),
        VALUE(sizeof(ts_header)), FIELD(ts_header, time), FIELD(ts_header, cgroup_id),
        FIELD(ts_header, drops), FIELD(ts_header, cpu), FIELD(ts_header, kind),
        FIELD(ts_header, flags),
        VALUE(sizeof(ts_queue_record)), FIELD(ts_queue_record, header),
        FIELD(ts_queue_record, runnable), FIELD(ts_queue_record, runtime_remaining),
        FIELD(ts_queue_record, charged), FIELD(ts_queue_record, amount),
        FIELD(ts_queue_record, exit_time),
        VALUE(sizeof(ts_thread_record)), FIELD(ts_thread_record, header),
        FIELD(ts_thread_record, tid),
        VALUE(sizeof(ts_task_record)), FIELD(ts_task_record, header), FIELD(ts_task_record, pid),
        FIELD(ts_task_record, tid), FIELD(ts_task_record, start_time), FIELD(ts_task_record, comm),
        VALUE(sizeof(ts_usage_record)), FIELD(ts_usage_record, task),
        FIELD(ts_usage_record, sum_exec_runtime), FIELD(ts_usage_record, run_delay),
        FIELD(ts_usage_record, last_run), FIELD(ts_usage_record, last_wait),
        FIELD(ts_usage_record, other_cgroup),
        VALUE(sizeof(ts_scan_record)), FIELD(ts_scan_record, header), FIELD(ts_scan_record, debt),
        FIELD(ts_scan_record, start_time), FIELD(ts_scan_record, queues),
        FIELD(ts_scan_record, serial), FIELD(ts_scan_record, grants),
        VALUE(sizeof(ts_scanned_queue)), FIELD(ts_scanned_queue, cpu),
        FIELD(ts_scanned_queue, running), FIELD(ts_scanned_queue, runnable),
        FIELD(ts_scanned_queue, usage),
        VALUE(sizeof(ts_counters)), FIELD(ts_counters, throttled_time),
        FIELD(ts_counters, nr_periods), FIELD(ts_counters, nr_throttled),
        VALUE(sizeof(ts_bandwidth_record)), FIELD(ts_bandwidth_record, header),
        FIELD(ts_bandwidth_record, address), FIELD(ts_bandwidth_record, quota),
        FIELD(ts_bandwidth_record, period), FIELD(ts_bandwidth_record, burst),
        FIELD(ts_bandwidth_record, pool), FIELD(ts_bandwidth_record, before),
        FIELD(ts_bandwidth_record, after),
        VALUE(sizeof(ts_name_record)), FIELD(ts_name_record, header), FIELD(ts_name_record, parent),
        FIELD(ts_name_record, name),
        VALUE(sizeof(ts_cgroup)), FIELD(ts_cgroup, address), FIELD(ts_cgroup, id),
        FIELD(ts_cgroup, limited),
        VALUE(TS_RUNNABLE), VALUE(TS_RUNTIME), VALUE(TS_SLICE), VALUE(TS_THROTTLE),
        VALUE(TS_LATE_CHARGE), VALUE(TS_UNTHROTTLE), VALUE(TS_QUEUE_STATE), VALUE(TS_TASK_THROTTLE),
        VALUE(TS_MOVE), VALUE(TS_RUNNABLE_SCAN), VALUE(TS_PERIOD), VALUE(TS_LIMIT),
        VALUE(TS_BANDWIDTH_STATE), VALUE(TS_NAME), VALUE(TS_SWITCH), VALUE(TS_USAGE),
        VALUE(TS_REMOVED), VALUE(TS_OFFLINE), VALUE(TS_TOO_MANY_TASKS),
        VALUE(TS_THROTTLED), VALUE(TS_RUNNING), VALUE(TS_NO_OTHER_THROTTLED), VALUE(TS_UNTHROTTLED),
        VALUE(TS_FROM_FALLBACK), VALUE(TS_AFTER_DISTRIBUTION), VALUE(TS_TASK_WAS_THROTTLED),
        VALUE(TS_WITH_USAGE), VALUE(TS_ANY_THROTTLED), VALUE(TS_TASK_DEAD),
        VALUE(TS_CHANGED_CGROUP), VALUE(TS_MIGRATED), VALUE(TS_FROM_DUMP), VALUE(TS_SCHED_DELAYED),
        VALUE(TS_TIMER_ACTIVE),
        VALUE(TS_WOKE), VALUE(TS_RAN), VALUE(TS_PREEMPTED), VALUE(TS_SLEPT), VALUE(TS_EXITED),
        VALUE(TS_FINISHED), VALUE(TS_UNFINISHED), VALUE(TS_CURSOR_GONE), VALUE(TS_RUNTIME_INF),
        VALUE(TS_CPU_TIME_STEP_BITS), VALUE(TS_WAIT_STEP_BITS),
    };
#undef FIELD
#undef VALUE
    // clang-format on
}

void save(const Recording& recording, const std::string& path) {
    std::vector<std::uint64_t> layout;
    for (const LayoutValue& entry : current_layout())
        layout.push_back(entry.value);
    Recording copy = recording;
    File file(path, File::Mode::write);
    file.transfer(layout, copy);
    file.close();
}

Recording load(const std::string& path, const std::vector<LayoutValue>& layout) {
    File file(path, File::Mode::read);
    std::vector<std::uint64_t> recorded_layout;
    file.transfer(recorded_layout);
    check_layout(path, recorded_layout, layout);
    Recording recording;
    file.transfer(recording);
    return recording;
}

void ReplaySource::begin_step(const Step& step) {
    overdue_drains_ = drains_.size();
    for (const std::vector<Record>& records : step.drains)
        drains_.push_back(&records);
    cgroup_lists_.set(step.cgroup_lists);
    thread_dumps_.set(step.thread_dumps);
    drops_.set(step.drops);
    skipped_runs_.set(step.skipped_runs);
    oldest_pending_slices_.set(step.oldest_pending_slices);
    times_.set(step.times);
    unix_offsets_.set(step.unix_offsets);
}

void ReplaySource::drain(const RecordHandler& handler) {
    for (std::size_t count = std::exchange(overdue_drains_, 0) + 1; count > 0 && !drains_.empty();
         --count) {
        for (const Record& record : *drains_.front())
            handler(record);
        drains_.pop_front();
    }
}

bool ReplaySource::dump_state(ts_dump_command command, const ts_cgroup& cgroup) {
    if (command == TS_DUMP_GROUP_STATE)
        dumped.push_back(cgroup.id);
    return true;
}

std::optional<Time> ReplaySource::oldest_pending_slice() {
    const Time time = oldest_pending_slices_.next();
    return time == Time::max() ? std::nullopt : std::optional(time);
}

} // namespace ts::fixture
