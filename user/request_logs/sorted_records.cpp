#include "request_logs/sorted_records.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <tuple>

namespace ts::request_logs {
namespace {

// Ties are broken, so that the order of a log's lines cannot change a result.
constexpr auto ends_earlier = [](const Record& one, const Record& other) {
    return one.end != other.end
               ? one.end < other.end
               : std::tie(one.latency, one.origin) < std::tie(other.latency, other.origin);
};

void sort(std::vector<Record>& records) {
    // Most logs are nearly in order, and a merge sort is several times faster on those.
    if (!std::is_sorted(records.begin(), records.end(), ends_earlier))
        std::stable_sort(records.begin(), records.end(), ends_earlier);
}

// The default is not /tmp, because that is often kept in memory.
std::string temporary_folder() {
    if (const char* chosen = std::getenv("TMPDIR"); chosen != nullptr && *chosen != '\0')
        return chosen;
    return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

[[noreturn]] void fail(const std::string& action, int reason) {
    throw Error(ExitStatus::failed,
                with_reason("cannot " + action + " a temporary file in " +
                                quote(temporary_folder()) + " to sort the request log",
                            reason),
                "Set TMPDIR to a folder that has 24 bytes free for each request.");
}

Fd make_unnamed_file() {
    std::string path = temporary_folder() + "/throttlescope-XXXXXX";
    Fd file(mkostemp(path.data(), O_CLOEXEC));
    if (!file)
        fail("create", errno);
    unlink(path.c_str());
    return file;
}

} // namespace

void SortedRecords::add(const Record& record) {
    if (in_memory_.size() == run_length_)
        spill();
    in_memory_.push_back(record);
}

void SortedRecords::finish() {
    if (file_) {
        spill();
        in_memory_.shrink_to_fit();
    } else {
        sort(in_memory_);
    }
}

void SortedRecords::spill() {
    sort(in_memory_);
    if (!file_)
        file_ = make_unnamed_file();
    if (const int reason = write_all(file_.get(), {reinterpret_cast<const char*>(in_memory_.data()),
                                                   in_memory_.size() * sizeof(Record)}))
        fail("write", reason);
    spilled_ += in_memory_.size();
    in_memory_.clear();
}

void SortedRecords::read(std::uint64_t position, std::span<Record> into) const {
    const ssize_t length = pread(file_.get(), into.data(), into.size_bytes(),
                                 static_cast<off_t>(position * sizeof(Record)));
    if (length != static_cast<ssize_t>(into.size_bytes()))
        fail("read", length < 0 ? errno : EIO);
}

std::uint64_t SortedRecords::first_after(WallTime time, std::uint64_t begin,
                                         std::uint64_t end) const {
    while (begin < end) {
        const std::uint64_t middle = begin + (end - begin) / 2;
        Record record;
        read(middle, {&record, 1});
        if (record.end <= time)
            begin = middle + 1;
        else
            end = middle;
    }
    return begin;
}

SortedRecords::Cursor::Cursor(const SortedRecords& records, WallTime after) : records_(records) {
    const std::vector<Record>& in_memory = records.in_memory_;
    runs_.emplace_back().loaded = {std::ranges::upper_bound(in_memory, after, {}, &Record::end),
                                   in_memory.end()};
    for (std::uint64_t begin = 0; begin < records.spilled_; begin += records.run_length_) {
        const std::uint64_t end = std::min(begin + records.run_length_, records.spilled_);
        runs_.push_back({records.first_after(after, begin, end), end});
    }
    for (Run& run : runs_) {
        if (!run.loaded.empty() || load(run))
            heap_.push_back(&run);
    }
    std::ranges::make_heap(heap_, ends_later);
}

bool SortedRecords::Cursor::ends_later(const Run* one, const Run* other) {
    return ends_earlier(other->loaded.front(), one->loaded.front());
}

// The buffers of all the runs together are no larger than one run.
bool SortedRecords::Cursor::load(Run& run) const {
    const std::uint64_t share =
        std::clamp<std::uint64_t>(records_.run_length_ / runs_.size(), 1, 4096);
    run.buffer.resize(std::min(share, run.end - run.next));
    if (run.buffer.empty())
        return false;
    records_.read(run.next, run.buffer);
    run.next += run.buffer.size();
    run.loaded = run.buffer;
    return true;
}

void SortedRecords::Cursor::advance() {
    std::ranges::pop_heap(heap_, ends_later);
    Run& run = *heap_.back();
    run.loaded = run.loaded.subspan(1);
    if (run.loaded.empty() && !load(run))
        heap_.pop_back();
    else
        std::ranges::push_heap(heap_, ends_later);
}

} // namespace ts::request_logs
