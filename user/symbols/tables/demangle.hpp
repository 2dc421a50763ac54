// Turns the symbols of C++ and Rust into the names that their authors wrote.
#pragma once

#include "base/owned.hpp"

#include <ctime>
#include <string>

namespace ts::symbols {

// A short symbol can be made to expand for ever, so both the length and the CPU time are limited.
// Only the thread that made a Demangler may use it.
class Demangler {
public:
    Demangler();

    // Returns the name without its parameters. A symbol that cannot be read is returned as it is.
    // The result is truncated to Stack::max_name_bytes.
    [[nodiscard]] std::string demangle(const std::string& symbol) const;

private:
    static void delete_timer(timer_t* timer);

    Owned<timer_t, delete_timer> timer_;
};

} // namespace ts::symbols
