// What the names of well-known functions, libraries and threads say about the code.
#pragma once

#include "event.hpp"

namespace ts {

// RuntimeWork is what a language runtime does by itself, in many functions and threads.
enum class RuntimeWork : std::uint8_t { none, garbage_collection, jit_compilation };

RuntimeWork runtime_work_of_function(std::string_view name);
RuntimeWork runtime_work_of_thread(std::string_view name, Language language);

// Returns whether a function comes with the language, and so is not one that the reader can change.
bool is_standard_library(const Frame& frame, Language language);

// Returns whether a thread or a program begins with this function.
bool is_entry_point(const Frame& frame);
// Returns whether the file is a library that calls a thread's first function, such as libc.
bool starts_threads(std::string_view file);

} // namespace ts
