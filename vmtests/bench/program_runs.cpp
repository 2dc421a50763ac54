// This QEMU plugin counts the instructions of each run of each BPF program in an x86-64 guest,
// with the helpers that the program calls. A clock in the guest cannot do that, because QEMU
// switches to other CPUs in the middle of a run.
//
// The arguments are interrupt=ADDRESS, which is the kernel's error_entry, and output=FILE. The file
// gets a line for each program, with its address, its runs, their total and the longest.
#include "qemu_plugin.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace {

constexpr std::uint64_t kernel_start = 0xffffffff80000000;
// The guests load no modules, so all code above this address is generated.
constexpr std::uint64_t modules_start = 0xffffffffa0000000;
constexpr std::size_t largest_block = 512;

struct Totals {
    std::uint64_t runs = 0;
    std::uint64_t instructions = 0;
    std::uint64_t longest = 0;
};

struct Frame {
    enum Kind : std::uint8_t { trampoline, program, function, interrupt } kind;
    std::uint64_t start;
    Totals* totals;
};

struct Cpu {
    std::uint64_t instructions = 0;
    std::vector<Frame> stack;
};

struct Plugin {
    std::map<std::string, std::string> arguments;
    std::uint64_t interrupt_entry = 0;
    std::map<std::uint64_t, Totals> programs;
    std::map<const void*, Cpu> cpus;
    std::pair<const void*, Cpu*> last_cpu;
    std::array<std::size_t, largest_block + 1> block_sizes{}; // Callbacks get pointers to these.
};

Plugin& plugin() {
    static auto* const instance = new Plugin; // It must outlive the handlers that run at exit.
    return *instance;
}

Cpu& this_cpu() {
    auto& last = plugin().last_cpu;
    if (last.second == nullptr || last.first != current_cpu)
        last = {current_cpu, &plugin().cpus[current_cpu]};
    return *last.second;
}

void count_block(unsigned /*cpu*/, void* size) {
    this_cpu().instructions += *static_cast<const std::size_t*>(size);
}

void enter_code(unsigned /*cpu*/, void* totals) {
    std::vector<Frame>& stack = this_cpu().stack;
    const bool in_program = !stack.empty() && (stack.back().kind == Frame::program ||
                                               stack.back().kind == Frame::function);
    const Frame::Kind kind = totals == nullptr ? Frame::trampoline
                             : in_program      ? Frame::function
                                               : Frame::program;
    stack.push_back({kind, this_cpu().instructions, static_cast<Totals*>(totals)});
}

void leave_code(unsigned /*cpu*/, void* /*data*/) {
    std::vector<Frame>& stack = this_cpu().stack;
    if (stack.empty())
        return;
    if (const Frame& frame = stack.back(); frame.kind == Frame::program) {
        const std::uint64_t length = this_cpu().instructions - frame.start;
        ++frame.totals->runs;
        frame.totals->instructions += length;
        frame.totals->longest = std::max(frame.totals->longest, length);
    }
    stack.pop_back();
}

void enter_interrupt(unsigned /*cpu*/, void* /*data*/) {
    if (std::vector<Frame>& stack = this_cpu().stack; !stack.empty())
        stack.push_back({Frame::interrupt, this_cpu().instructions, nullptr});
}

// An interrupt does not count for the program that it has interrupted.
void leave_interrupt(unsigned /*cpu*/, void* /*data*/) {
    std::vector<Frame>& stack = this_cpu().stack;
    if (stack.empty() || stack.back().kind != Frame::interrupt)
        return;
    const std::uint64_t length = this_cpu().instructions - stack.back().start;
    stack.pop_back();
    for (Frame& frame : stack)
        frame.start += length;
}

// A BPF function has a nop before it sets up its frame, and a trampoline has none.
bool follows_nop(const Instruction* instruction) {
    const std::string_view before(qemu_plugin_insn_haddr(instruction) - 3, 3);
    return before.ends_with("\x66\x90") || before == std::string_view("\x0f\x1f\x00", 3);
}

void instrument(Instruction* instruction) {
    constexpr std::string_view push_rbp = "\x55";
    constexpr std::string_view leave = "\xc9";
    constexpr std::string_view iretq = "\x48\xcf";
    const auto call = [&](void (*handler)(unsigned, void*), void* data = nullptr) {
        qemu_plugin_register_vcpu_insn_exec_cb(instruction, handler, needs_no_registers, data);
    };
    std::array<char, 16> buffer{};
    const std::string_view bytes(buffer.data(),
                                 qemu_plugin_insn_data(instruction, buffer.data(), buffer.size()));
    const std::uint64_t address = qemu_plugin_insn_vaddr(instruction);
    if (address == plugin().interrupt_entry)
        call(enter_interrupt);
    else if (bytes == iretq)
        call(leave_interrupt);
    else if (address >= modules_start && bytes == leave)
        call(leave_code);
    else if (address >= modules_start && bytes == push_rbp)
        call(enter_code, follows_nop(instruction) ? &plugin().programs[address] : nullptr);
}

void on_translation(PluginId /*id*/, Block* block) {
    if (qemu_plugin_tb_vaddr(block) < kernel_start)
        return;
    const std::size_t size = qemu_plugin_tb_n_insns(block);
    std::size_t& stored_size = plugin().block_sizes.at(size);
    stored_size = size;
    qemu_plugin_register_vcpu_tb_exec_cb(block, count_block, needs_no_registers, &stored_size);
    for (std::size_t index = 0; index < size; ++index)
        instrument(qemu_plugin_tb_get_insn(block, index));
}

void write_totals(PluginId /*id*/, void* /*data*/) {
    std::ofstream file(plugin().arguments["output"]);
    for (const auto& [address, totals] : plugin().programs) {
        if (totals.runs > 0)
            file << address << ' ' << totals.runs << ' ' << totals.instructions << ' '
                 << totals.longest << '\n';
    }
}

} // namespace

extern "C" {

int qemu_plugin_version = 4;

int qemu_plugin_install(PluginId id, const void* /*machine*/, int count, char** arguments) {
    for (const std::string& argument : std::vector<std::string>(arguments, arguments + count)) {
        const std::size_t equals = argument.find('=');
        plugin().arguments[argument.substr(0, equals)] = argument.substr(equals + 1);
    }
    plugin().interrupt_entry = std::stoull(plugin().arguments["interrupt"], nullptr, 16);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_atexit_cb(id, write_totals, nullptr);
    return 0;
}

} // extern "C"
