// Gives each CPU of an icount guest the same speed at all times.
//
// Such a guest has one clock for all its CPUs, which advances with every instruction. A CPU that is
// busy alone is therefore fast, and four busy CPUs are four times slower each. Parallel work would
// seem to need four times the CPU time. This program keeps every CPU busy at the lowest priority.
#include "../workload/require.hpp"

#include <sched.h>
#include <sys/io.h>

#include <thread>
#include <vector>

namespace {

using ts::workload::require;

// QEMU moves on to the next CPU only when a timer is due, so a wake-up would take up to a tick to
// reach another CPU. This starts the periodic timer of the real-time clock. If the kernel boots
// without the clock's driver, nothing acknowledges the timer, so it causes no interrupts.
void start_fast_timer() {
    constexpr unsigned short index_port = 0x70;
    constexpr unsigned short data_port = 0x71;
    constexpr std::pair<unsigned char, unsigned char> rate_of_2048_hz{0x0a, 0x25};
    constexpr std::pair<unsigned char, unsigned char> periodic_on{0x0b, 0x42};
    require(ioperm(index_port, 2, 1) == 0, "ioperm");
    for (const auto& [index, value] : {rate_of_2048_hz, periodic_on}) {
        outb(index, index_port);
        outb(value, data_port);
    }
}

[[noreturn]] void spin_on(unsigned cpu) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    const sched_param no_priority{};
    require(sched_setaffinity(0, sizeof(only), &only) == 0, "sched_setaffinity");
    require(sched_setscheduler(0, SCHED_IDLE, &no_priority) == 0, "sched_setscheduler");
    // QEMU counts these instructions, but takes almost no time to run them.
    for (;;)
        asm volatile(".rept 200; nop; .endr");
}

} // namespace

int main() {
    start_fast_timer();
    std::vector<std::jthread> threads;
    for (unsigned cpu = 0; cpu < static_cast<unsigned>(sysconf(_SC_NPROCESSORS_ONLN)); ++cpu)
        threads.emplace_back(spin_on, cpu);
}
