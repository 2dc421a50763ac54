// Ends the workload when a system call fails, from any thread.
#pragma once

#include <unistd.h>

#include <cstdio>

namespace ts::workload {

inline void require(bool succeeded, const char* what) {
    if (!succeeded) {
        perror(what);
        _exit(1);
    }
}

} // namespace ts::workload
