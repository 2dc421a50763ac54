// A Locator finds the file and the offset of each address. It only opens files, so it is quick
// enough to reach a process that is about to exit.
#pragma once

#include "symbols/process/process.hpp"

#include <map>

namespace ts::symbols {

class Locator {
public:
    explicit Locator(std::string proc) : proc_(std::move(proc)) {}

    void run(Job& job);
    // Closes the files of processes that have exited. An open file keeps its file system mounted.
    void clean_up();

private:
    // These are the device, the inode, the size and the time of the last change.
    using FileId =
        std::tuple<std::uint64_t, std::uint64_t, std::int64_t, std::int64_t, std::int64_t>;

    std::shared_ptr<const OpenFile> share(OpenFile file);

    std::string proc_;
    std::map<ProcessId, Process> processes_;
    std::map<FileId, std::weak_ptr<const OpenFile>> files_;
};

} // namespace ts::symbols
