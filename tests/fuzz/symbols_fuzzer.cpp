// This is libFuzzer's target. It takes any bytes for one of the files that a container controls.
#include "symbols/process/mappings.hpp"
#include "symbols/tables/perf_map.hpp"
#include "symbols/tables/program_symbols.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace ts::symbols {
namespace {

void check(const std::shared_ptr<const Frame>& frame) {
    if (frame && frame->function.size() > Stack::max_name_bytes)
        std::abort();
}

void read_program(const Fd& file, std::size_t size, const Demangler& demangler) {
    ProgramSymbols program(file, "program", RootedFs("/nonexistent"));
    for (std::uint64_t offset = 0; offset < size; offset += 1 + size / 64)
        check(program.frame_at(offset, demangler));
}

// The second half is added to the file, or replaces the first half.
void read_perf_map(const Fd& file, std::string_view bytes, bool rewrites) {
    PerfMap map(file);
    for (const std::string_view half :
         {bytes.substr(0, bytes.size() / 2), bytes.substr(bytes.size() / 2)}) {
        if (rewrites && (ftruncate(file.get(), 0) != 0 || lseek(file.get(), 0, SEEK_SET) != 0))
            std::abort();
        write_all(file.get(), half);
        for (const bool is_updated : {false, true}) {
            if (is_updated)
                map.update();
            for (std::uint64_t address = 0; address < 0x400; address += 0x10)
                check(map.frame_at(address));
        }
    }
}

void exercise(std::string_view bytes, unsigned choice) {
    static const Demangler demangler;
    const Fd file(memfd_create("input", 0));
    switch (choice % 5) {
    case 0:
        write_all(file.get(), bytes);
        return read_program(file, bytes.size(), demangler);
    case 1:
    case 2:
        return read_perf_map(file, bytes, choice % 5 == 2);
    case 3:
        language_of(parse_code_mappings(bytes));
        return;
    default:
        check(
            std::make_shared<Frame>(Frame{demangler.demangle(std::string(bytes.substr(0, 4096)))}));
    }
}

} // namespace
} // namespace ts::symbols

// The first byte chooses what the rest is.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size > 0)
        ts::symbols::exercise({reinterpret_cast<const char*>(data) + 1, size - 1}, data[0]);
    return 0;
}
