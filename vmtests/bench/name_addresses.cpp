// Prints the function at each address of a program, as a trace would name it. The first argument
// is the program, and the second is a file with one address in hexadecimal on each line.
#include "symbols/tables/program_symbols.hpp"

#include <fcntl.h>

#include <fstream>
#include <iostream>

int main(int count, char** arguments) {
    using namespace ts;
    if (count != 3)
        return 2;
    const Fd file(open(arguments[1], O_RDONLY));
    const ElfFile elf(file);
    symbols::ProgramSymbols program(file, "program", RootedFs("/"));
    const symbols::Demangler demangler;
    std::ifstream addresses(arguments[2]);
    for (std::uint64_t address = 0; addresses >> std::hex >> address;)
        std::cout << program.frame_at(elf.offset_of(address).value_or(0), demangler)->function
                  << '\n';
    return 0;
}
