#include "serve/flight/dump_job.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "serve/flight/dump_directory.hpp"

namespace ts {
namespace {

// One trace may use at most half of the disk limit. A larger trace is shortened by starting it
// later.
void shorten(const DumpBatch& batch, const DumpJob& job, std::string& bytes) {
    DumpScope later = job.scope;
    for (const auto& chunk : batch.history) {
        const trace::ChunkHeader& header = chunk->header;
        if (bytes.size() <= batch.max_disk / 2 || header.first > job.trigger_time)
            break;
        if (header.starts_with_snapshot && header.first > later.from) {
            later.from = header.first;
            bytes = extract_traces(batch.history, {&later, 1}).front();
        }
    }
    if (bytes.size() > batch.max_disk / 2)
        throw Error(ExitStatus::failed,
                    format("the trace needs {}, which is over half of --max-disk",
                           format_bytes(bytes.size())));
}

void save_jobs(const DumpBatch& batch, std::span<const DumpJob> jobs, DumpDirectory& folder,
               DumpResult& result) {
    std::vector<DumpScope> scopes;
    for (const DumpJob& job : jobs)
        scopes.push_back(job.scope);
    std::vector<std::string> files = extract_traces(batch.history, scopes);
    const Duration unix_offset = batch.history.back()->header.unix_offset;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        try {
            shorten(batch, jobs[i], files[i]);
            const std::string path = folder.save(
                jobs[i].workload, to_wall_time(jobs[i].trigger_time, unix_offset), files[i]);
            result.log.push_back(format("wrote {} ({}) for {}", quote(path),
                                        format_bytes(files[i].size()), jobs[i].cause));
            ++result.written;
        } catch (const Error& error) {
            result.log.push_back(format("no trace for {}: {}", jobs[i].cause, error.what()));
            ++result.failed;
        }
    }
}

} // namespace

DumpResult write_batch(const DumpBatch& batch) {
    // Each trace takes memory until the pass over the history has ended.
    constexpr std::size_t jobs_per_pass = 64;
    DumpResult result;
    try {
        DumpDirectory folder(batch.folder, batch.max_disk);
        for (std::span jobs = batch.jobs; !jobs.empty();) {
            const std::size_t count = std::min(jobs.size(), jobs_per_pass);
            save_jobs(batch, jobs.first(count), folder, result);
            jobs = jobs.subspan(count);
        }
        result.deleted = folder.deleted();
        result.disk_bytes = folder.bytes();
    } catch (const std::exception& error) {
        result.failed = batch.jobs.size() - result.written;
        result.log.push_back(
            batch.jobs.empty()
                ? format("the flight recorder {}. It will try again for each trace.", error.what())
                : format("no trace for {}{}: {}", batch.jobs.front().cause,
                         batch.jobs.size() > 1 ? format(" and {} more", batch.jobs.size() - 1) : "",
                         error.what()));
    }
    return result;
}

} // namespace ts
