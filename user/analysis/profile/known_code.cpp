#include "analysis/profile/known_code.hpp"

#include <algorithm>

namespace ts {
namespace {

using Prefixes = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view name, Prefixes prefixes) {
    return std::ranges::any_of(prefixes,
                               [&](std::string_view one) { return name.starts_with(one); });
}

// Go's standard packages have no domain name in their path. Neither has a module with a short name,
// so the packages are listed.
bool is_standard_go(std::string_view name) {
    constexpr std::string_view packages =
        " archive bufio bytes cmp compress container context crypto database encoding errors fmt"
        " hash html image index internal io iter log maps math mime net os path reflect regexp"
        " runtime slices sort strconv strings sync syscall text time type: unicode vendor ";
    const std::size_t end = name.find_first_of("./");
    return end == std::string_view::npos ||
           packages.find(" " + std::string(name.substr(0, end)) + " ") != std::string_view::npos;
}

// A perf map has a Java method's return type in front of its name.
bool is_standard_java(std::string_view name) {
    const std::string_view head = name.substr(0, name.find('('));
    return head.size() == name.size() || head.find('.') == std::string_view::npos ||
           starts_with_any(head.substr(head.rfind(' ') + 1),
                           {"java.", "javax.", "jdk.", "sun.", "com.sun.", "scala.", "kotlin."});
}

} // namespace

RuntimeWork runtime_work_of_function(std::string_view name) {
    if (starts_with_any(name,
                        {// Go
                         "runtime.gcBgMarkWorker", "runtime.gcAssistAlloc", "runtime.gcDrain",
                         "runtime.gcStart", "runtime.gcMark", "runtime.markroot",
                         "runtime.scanobject", "runtime.wbBufFlush", "runtime.bgsweep",
                         "runtime.sweepone", "runtime.(*sweepLocked).sweep", "runtime.bgscavenge",
                         // HotSpot. The serial collector has no threads of its own.
                         "VM_GenCollect", "VM_SerialCollect", "VM_SerialGC", "VM_Parallel", "VM_G1",
                         // V8
                         "v8::internal::Heap::CollectGarbage", "v8::internal::Scavenger",
                         "v8::internal::MarkCompactCollector", "v8::internal::MinorMark",
                         "v8::internal::ConcurrentMarking", "v8::internal::IncrementalMarking",
                         "v8::internal::Sweeper",
                         // CPython and .NET
                         "gc_collect_", "_PyGC_Collect", "WKS::gc_heap::garbage_collect"}))
        return RuntimeWork::garbage_collection;
    return starts_with_any(name, {"v8::internal::compiler::", "v8::internal::maglev::",
                                  "v8::internal::Compiler::"})
               ? RuntimeWork::jit_compilation
               : RuntimeWork::none;
}

// The kernel keeps only 15 bytes of a thread's name.
RuntimeWork runtime_work_of_thread(std::string_view name, Language language) {
    if (language != Language::java && language != Language::dotnet)
        return RuntimeWork::none;
    if (starts_with_any(name, {"GC Thread", "GC task thread", "ParGC Thread", "Gang worker", "G1 ",
                               "ZWorker", "XWorker", "ZDriver", "Shenandoah", ".NET Server GC",
                               ".NET BGC"}))
        return RuntimeWork::garbage_collection;
    return starts_with_any(name, {"C1 Compiler", "C2 Compiler", "JVMCI", ".NET Tiered"})
               ? RuntimeWork::jit_compilation
               : RuntimeWork::none;
}

bool is_standard_library(const Frame& frame, Language language) {
    const std::string_view name = frame.function;
    const auto has = [&](std::string_view part) {
        return name.find(part) != std::string_view::npos;
    };
    const bool is_jit = frame.kind == FrameKind::jit;
    switch (language) {
    case Language::go:
        return is_standard_go(name);
    case Language::java:
        return !is_jit || is_standard_java(name);
    case Language::node:
        return !is_jit || !has("/") || has("node:");
    case Language::python:
        return !is_jit || has(":<frozen") || (has("/lib/python3") && !has("-packages/"));
    case Language::dotnet:
        return !is_jit || has("[System.") || has("[Microsoft.") || !has("::");
    case Language::native:
        break;
    }
    return starts_threads(frame.file) ||
           starts_with_any(name, {"std::", "core::", "alloc::", "_", "[vdso]"});
}

// Go's scheduler and its signal handlers run on stacks of their own.
bool is_entry_point(const Frame& frame) {
    constexpr std::string_view names[] = {"main",  "_start", "start_thread", "thread_start",
                                          "clone", "clone3", "__clone",      "__clone3"};
    return std::ranges::count(names, frame.function) > 0 ||
           starts_with_any(frame.function,
                           {"__libc_start", "_dl_start", "runtime.goexit", "runtime.rt0_go",
                            "runtime.mstart", "runtime.mcall", "runtime.morestack",
                            "runtime.sigtramp", "runtime.systemstack", "runtime.clone"});
}

bool starts_threads(std::string_view file) {
    return starts_with_any(
        file, {"libc.so", "libc-", "libpthread", "ld-musl", "ld-linux", "libstdc++", "libgomp"});
}

} // namespace ts
