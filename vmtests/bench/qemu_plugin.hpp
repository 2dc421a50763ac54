// This is the part of QEMU's plugin interface that program_runs.cpp uses. Debian's packages have no
// header for it. It is version 4 of the interface, which came with QEMU 9.2.
#pragma once

#include <cstddef>
#include <cstdint>

extern "C" {

using PluginId = std::uint64_t;
struct Block; // A block is a sequence of instructions that QEMU translates together.
struct Instruction;

constexpr int needs_no_registers = 0;

void qemu_plugin_register_vcpu_tb_trans_cb(PluginId id, void (*on_translation)(PluginId, Block*));
void qemu_plugin_register_atexit_cb(PluginId id, void (*on_exit)(PluginId, void*), void* data);
void qemu_plugin_register_vcpu_insn_exec_cb(Instruction* instruction,
                                            void (*on_run)(unsigned cpu, void*), int registers,
                                            void* data);
void qemu_plugin_register_vcpu_tb_exec_cb(Block* block, void (*on_run)(unsigned cpu, void*),
                                          int registers, void* data);

std::uint64_t qemu_plugin_tb_vaddr(const Block* block);
std::size_t qemu_plugin_tb_n_insns(const Block* block);
Instruction* qemu_plugin_tb_get_insn(const Block* block, std::size_t index);
std::uint64_t qemu_plugin_insn_vaddr(const Instruction* instruction);
const char* qemu_plugin_insn_haddr(const Instruction* instruction);
std::size_t qemu_plugin_insn_data(const Instruction* instruction, void* to, std::size_t size);

// This variable is not part of the interface. When one thread runs all CPUs, QEMU 10 gives a
// callback the number of the CPU that translated the block, and its counters for each CPU corrupt
// the guest's registers.
extern thread_local const void* current_cpu;

} // extern "C"
