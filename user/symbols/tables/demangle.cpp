#include "symbols/tables/demangle.hpp"

#include "domain/functions/type_arguments.hpp"
#include "event.hpp"

// Without this, libiberty declares a function that conflicts with the C library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <csignal>

namespace ts::symbols {
namespace {

constexpr long max_cpu_ns = 20'000'000;
constexpr std::size_t max_demangled_bytes = 16U << 10U;

// libiberty's functions with a callback take no lock and hold no memory, so it is safe to jump out
// of them. The one exception is while they pass on a Rust identifier that is not ASCII.
struct Attempt {
    sigjmp_buf exit;
    volatile std::sig_atomic_t is_running;
    std::array<char, max_demangled_bytes> text;
    std::size_t length;
};
thread_local Attempt attempt;

void stop_attempt(int /*signal*/) {
    if (attempt.is_running != 0)
        siglongjmp(attempt.exit, 1); // NOLINT(cert-err52-cpp,bugprone-signal-handler)
}

void append(const char* piece, std::size_t length, void* /*unused*/) {
    const std::size_t kept = std::min(length, attempt.text.size() - attempt.length);
    std::copy_n(piece, kept, attempt.text.data() + attempt.length);
    attempt.length += kept;
    if (kept < length && std::all_of(piece, piece + length, isascii))
        stop_attempt(0);
}

// Returns whether `attempt` holds a name, or as much of one as fits.
bool run(const char* symbol) {
    if (sigsetjmp(attempt.exit, 1) != 0) // NOLINT(cert-err52-cpp)
        return attempt.length == attempt.text.size();
    attempt.is_running = 1;
    // Rust's older symbols are also valid in C++, where they would keep their hash.
    for (const auto demangler : {rust_demangle_callback, cplus_demangle_v3_callback}) {
        attempt.length = 0;
        if (demangler(symbol, DMGL_NO_OPTS, append, nullptr) != 0)
            return true;
    }
    return false;
}

} // namespace

Demangler::Demangler() {
    struct sigaction action {};
    action.sa_handler = stop_attempt;
    sigaction(SIGVTALRM, &action, nullptr);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGVTALRM);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);

    sigevent to_this_thread{};
    to_this_thread.sigev_notify = SIGEV_THREAD_ID;
    to_this_thread.sigev_signo = SIGVTALRM;
    to_this_thread._sigev_un._tid = gettid();
    if (timer_t timer{}; timer_create(CLOCK_THREAD_CPUTIME_ID, &to_this_thread, &timer) == 0)
        timer_.reset(new timer_t(timer));
}

void Demangler::delete_timer(timer_t* timer) {
    timer_delete(*timer);
    delete timer;
}

std::string Demangler::demangle(const std::string& symbol) const {
    bool has_name = false;
    if (timer_ && (symbol.starts_with("_Z") || symbol.starts_with("_R"))) {
        const itimerspec limit{.it_interval = {}, .it_value = {0, max_cpu_ns}};
        const itimerspec off{};
        timer_settime(*timer_, 0, &limit, nullptr);
        has_name = run(symbol.c_str());
        attempt.is_running = 0;
        timer_settime(*timer_, 0, &off, nullptr);
    }
    if (!has_name || attempt.length == 0)
        return symbol.substr(0, Stack::max_name_bytes);
    // The function's own name comes after the arguments of its class, and must not be cut off.
    const std::string_view name(attempt.text.data(), attempt.length);
    return name.size() <= Stack::max_name_bytes
               ? std::string(name)
               : without_type_arguments(name).substr(0, Stack::max_name_bytes);
}

} // namespace ts::symbols
