#include "symbols/process/process.hpp"

#include "base/clock.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "node/runtimes/process_files.hpp"
#include "symbols/process/open_files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>

namespace ts::symbols {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_maps_bytes = 16U << 20U;
constexpr Clock::duration max_age_of_mappings = 2s;
// Reading one process takes at most one part in this many of the time.
constexpr int read_cost_factor = 20;
constexpr Clock::duration perf_map_interval = 100ms;
constexpr Clock::duration link_interval = 20ms;

bool is_refusal(int error) {
    return error == EACCES || error == EPERM;
}

Duration duration_of(const timespec& time) {
    return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

Duration read_clock(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return duration_of(time);
}

// A return address is the instruction after the call, which can be in the next function.
std::uint64_t address_at(const RawStack& raw, std::size_t index) {
    return raw.addresses[index] - (index > 0 ? 1 : 0);
}

} // namespace

// Returns nothing unless the folder is that of this process, with the same program.
std::optional<Duration> Process::start_time_in(const std::string& directory) const {
    const std::string stat = read_file(directory + "/stat").value_or("");
    // proc(5) numbers the fields from 1. The second is the name, which can contain anything.
    const auto fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), ' ');
    const auto field = [&](std::size_t number) {
        return number - 3 < fields.size() ? to_integer<std::uint64_t>(fields[number - 3]) : 0;
    };
    if (field(27) != id_.end_code || field(28) != id_.start_stack)
        return std::nullopt;
    return std::chrono::milliseconds(field(22).value_or(0) * 1000 /
                                     static_cast<std::uint64_t>(sysconf(_SC_CLK_TCK)));
}

std::optional<std::size_t> Process::find(std::uint64_t address) const {
    const auto next = std::ranges::upper_bound(mappings_, address, {}, &Mapping::start);
    if (next == mappings_.begin() || address >= (next - 1)->end)
        return std::nullopt;
    return next - 1 - mappings_.begin();
}

std::string Process::link_of(const Mapping& mapping) const {
    return format("{}/map_files/{:x}-{:x}", directory_, mapping.start, mapping.end);
}

// A library that is loaded after another was unloaded often gets the same address. Reading a link
// is much cheaper than reading all mappings.
bool Process::has_replaced_a_library(const Job& job) {
    return std::ranges::any_of(job.raw.addresses, [&](std::uint64_t address) {
        const auto index = find(address);
        if (!index || code_[*index].link.empty() ||
            job.received - code_[*index].checked_at < link_interval)
            return false;
        code_[*index].checked_at = job.received;
        return link_target(link_of(mappings_[*index])) != code_[*index].link;
    });
}

// The innermost address is always code, so if it is unknown, the mappings have changed. Any other
// may be rubbish from a function with no frame pointer. Those count only while the process is young
// enough to be loading its libraries.
bool Process::needs_reading(const Job& job) {
    if (!read_at_)
        return true;
    const Clock::duration age = job.received - *read_at_;
    if (age <= read_cost_ * read_cost_factor)
        return false;
    if (age > max_age_of_mappings || !find(job.raw.addresses.front()) ||
        has_replaced_a_library(job))
        return true;
    return age > (*read_at_ - first_used_) / 4 &&
           !std::ranges::all_of(job.raw.addresses,
                                [&](std::uint64_t address) { return find(address).has_value(); });
}

void Process::read(std::uint32_t tid) {
    read_at_ = Clock::now();
    // A wait for the process, which may be throttled, is not a reason to read it less often.
    const Duration cpu_before = thread_cpu_time();
    // If the first thread has exited, only the folders of the others show the memory.
    if (!has_room_for_file())
        problem_ = FrameKind::too_slow;
    else if (!read_mappings(format("{}/{}", proc_, id_.pid)) && tid != id_.pid)
        read_mappings(format("{}/{}", proc_, tid));
    open_perf_map();
    read_cost_ = thread_cpu_time() - cpu_before;
}

// If the process has gone, what was read earlier is kept for its last samples.
bool Process::read_mappings(const std::string& directory) {
    // Newer kernels show the mappings to a process that may not follow this link.
    std::string root_path = link_target(directory + "/root");
    const auto maps =
        root_path.empty() ? std::nullopt : read_file(directory + "/maps", max_maps_bytes);
    if (!maps) {
        problem_ = is_refusal(errno) ? FrameKind::forbidden : FrameKind::gone;
        return false;
    }
    auto root = keep_open(RootedFs(directory + "/root"));
    const std::string status = read_file(directory + "/status").value_or("");
    // This comes last, so it shows that all of the above is about the right program.
    const auto started = start_time_in(directory);
    if (!started)
        return false;

    std::vector<Mapping> mappings = parse_code_mappings(*maps);
    std::vector<Code> code(mappings.size());
    for (std::size_t i = 0; i < mappings.size(); ++i) {
        if (const auto known = find(mappings[i].start); known && mappings_[*known] == mappings[i])
            code[i] = std::move(code_[*known]);
    }
    mappings_ = std::move(mappings);
    code_ = std::move(code);
    language_ = language_of(mappings_);
    directory_ = directory;
    root_ = std::move(root);
    root_path_ = std::move(root_path);
    started_ = *started;
    // The runtime names its map after the id that it has in its own PID namespace.
    const auto ids = split(value_of(status, "NStgid"), '\t');
    perf_map_path_ = format("/tmp/perf-{}.map", ids.empty() ? std::to_string(id_.pid) : ids.back());
    const auto users = split(value_of(status, "Uid"), '\t');
    user_ = users.empty() ? 0 : to_integer<std::uint32_t>(users.back()).value_or(0);
    return true;
}

Process::Code Process::open_code(const Mapping& mapping, const ShareFile& share) const {
    if (mapping.path == "[vdso]")
        return {{}, std::make_shared<Frame>(Frame{mapping.path})};
    // .NET maps its compiled code from a file in memory.
    if (!mapping.path.starts_with('/') || mapping.path.starts_with("/memfd:doublemapper") ||
        mapping.path.starts_with("/dev/zero"))
        return {{}, unnamed_frame(FrameKind::jit)};

    if (!has_room_for_file())
        return {{}, unnamed_frame(FrameKind::too_slow)};

    // The first link also leads to a file that was deleted, but it needs CAP_SYS_ADMIN.
    const ProcessFile file = process_file(mapping.path, root_path_);
    Fd fd = open_linked_file(link_of(mapping));
    int error = errno;
    if (!fd && !file.is_deleted) {
        fd = root_->open_file(file.path);
        error = errno;
    }
    if (!fd && link_target(directory_ + "/exe") == mapping.path)
        fd = open_linked_file(directory_ + "/exe");
    std::string name(base_name(file.path).substr(0, Stack::max_name_bytes));
    if (fd)
        return {share({std::move(fd), std::move(name), root_}), {}, link_target(link_of(mapping))};
    const FrameKind kind =
        !file.is_deleted && is_refusal(error) ? FrameKind::forbidden : FrameKind::gone;
    return {{}, std::make_shared<Frame>(Frame{{}, std::move(name), kind})};
}

// In a shared /tmp, another user can make a file with that name. And a container that restarts
// finds the map of its earlier process, which had the same id.
void Process::open_perf_map() {
    perf_map_sought_at_ = Clock::now();
    Fd fd = root_ && has_room_for_file() ? root_->open_file(perf_map_path_) : Fd();
    struct stat found {};
    if (!fd || fstat(fd.get(), &found) != 0 || (found.st_uid != user_ && found.st_uid != 0))
        return;
    const Duration age_of_file = read_clock(CLOCK_REALTIME) - duration_of(found.st_mtim);
    if (age_of_file > read_clock(CLOCK_BOOTTIME) - started_ + 1s)
        return;
    struct stat known {};
    if (!perf_map_ || fstat(perf_map_->fd.get(), &known) != 0 || known.st_ino != found.st_ino)
        perf_map_ = keep_open(OpenFile{std::move(fd)});
}

void Process::locate(Job& job, const ShareFile& share) {
    last_used_ = job.received;
    if (needs_reading(job))
        read(job.raw.tid);
    if (directory_.empty()) {
        job.locations = {{.fallback = unnamed_frame(problem_)}};
        return;
    }
    bool has_jit_code = false;
    for (std::size_t i = 0; i < job.raw.addresses.size(); ++i) {
        const std::uint64_t address = address_at(job.raw, i);
        Location& location = job.locations.emplace_back(Location{address});
        const auto index = find(address);
        if (!index) {
            if (i == 0)
                location.fallback = unnamed_frame(FrameKind::gone);
            continue;
        }
        const Mapping& mapping = mappings_[*index];
        Code& code = code_[*index];
        if (!code.file && (!code.fallback || code.fallback->kind == FrameKind::too_slow))
            code = open_code(mapping, share);
        location = {address, code.file, address - mapping.start + mapping.offset, code.fallback};
        has_jit_code = has_jit_code || code.fallback == unnamed_frame(FrameKind::jit);
    }
    if (has_jit_code && !perf_map_ && job.received - perf_map_sought_at_ > perf_map_interval)
        open_perf_map();
    job.perf_map = perf_map_;
    job.stack.language = language_;
}

} // namespace ts::symbols
