#include "support.hpp"
#include "symbols/process/mappings.hpp"
#include "symbols/tables/kernel_symbols.hpp"
#include "symbols/tables/perf_map.hpp"
#include "symbols/tables/program_symbols.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace ts::symbols {
namespace {

TEST(Demangler, GivesCppAndRustNamesWithoutTheirParameters) {
    const Demangler demangler;
    EXPECT_EQ(demangler.demangle("_ZN4shop4Cart3addERKSs"), "shop::Cart::add");
    EXPECT_EQ(demangler.demangle("_ZN4shop3sumIiEET_S1_.cold"), "shop::sum<int>");
    EXPECT_EQ(demangler.demangle("_ZN4core3fmt9Formatter3pad17h0123456789abcdefE"),
              "core::fmt::Formatter::pad");
    EXPECT_EQ(demangler.demangle("_RNvNtCs1234_4shop4cart3add"), "shop::cart::add");
    for (const char* plain : {"main", "_Z", "_ZN4shop", "_Rubbish"})
        EXPECT_EQ(demangler.demangle(plain), plain);
}

// Returns template arguments of which each is a pair of the one before it.
std::string doubling_arguments() {
    const std::string digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const auto reference = [&](std::size_t number) {
        return "S" + (number >= 36 ? digits.substr(number / 36, 1) : "") + digits[number % 36] +
               "_";
    };
    std::string arguments = "1PIiiE";
    for (std::size_t level = 1; level < 60; ++level)
        arguments += "S0_I" + reference(level) + reference(level) + "E";
    return arguments;
}

TEST(Demangler, TruncatesANameThatWouldFillAllMemory) {
    EXPECT_EQ(Demangler().demangle("_Z1fI" + doubling_arguments() + "Evv"), "f<…>");
}

TEST(Demangler, KeepsTheFunctionsOwnNameAfterLongTypeArguments) {
    EXPECT_EQ(Demangler().demangle("_ZN5CacheI600" + std::string(600, 'K') + "E7rebuildEv"),
              "Cache<…>::rebuild");
}

// Neither symbol prints anything while it takes its time. Without the limit, this test never ends.
TEST(Demangler, GivesUpOnASymbolThatWouldTakeForEver) {
    const Demangler demangler;
    for (const std::string& symbol : {"_Z1fIDp1QI" + doubling_arguments() + "EEvv",
                                      std::string("_RNvMINvC1a1bFGzzzzzzzzzz_EuEu1c")})
        EXPECT_EQ(demangler.demangle(symbol), symbol.substr(0, Stack::max_name_bytes));
    EXPECT_EQ(demangler.demangle("_Z3addv"), "add");
}

class PerfMapTest : public testing::Test {
protected:
    void add(std::string_view text) {
        ASSERT_EQ(write_all(file.get(), text), 0);
        map.update();
    }
    void rewrite(std::string_view text) {
        ASSERT_EQ(ftruncate(file.get(), 0) + lseek(file.get(), 0, SEEK_SET), 0);
        add(text);
    }
    std::string name_at(std::uint64_t address) {
        const auto frame = map.frame_at(address);
        return frame ? frame->function : "none";
    }

    Fd file{memfd_create("map", 0)};
    PerfMap map{file};
};

TEST_F(PerfMapTest, ReadsTheLinesOfEachRuntimeAndDropsTheirTiers) {
    add("100 10 JS:*add /app/cart.js:3:14\n"
        "110 10 LazyCompile:~add /app/cart.js:3:14\r\n"
        "0x0000000000000120 0x0000000000000010 int shop.Cart.add(int)\n"
        "not a line\n"
        "130 10 instance void [Shop] Cart::Add(int32)[OptimizedTier1]\n"
        "140 1A py::add:/app/cart.py\n");
    EXPECT_EQ(name_at(0x100), "add /app/cart.js:3:14");
    EXPECT_EQ(name_at(0x11f), "add /app/cart.js:3:14");
    EXPECT_EQ(name_at(0x120), "int shop.Cart.add(int)");
    EXPECT_EQ(name_at(0x130), "instance void [Shop] Cart::Add(int32)");
    EXPECT_EQ(name_at(0x159), "py::add:/app/cart.py");
    EXPECT_EQ(name_at(0xff), "none");
    EXPECT_EQ(name_at(0x15a), "none");
}

TEST_F(PerfMapTest, LetsALaterLineReplaceAllThatItOverlaps) {
    add("100 20 first\n120 20 second\n140 20 third\n");
    EXPECT_EQ(name_at(0x100), "first");
    add("110 20 later\n");
    EXPECT_THAT((std::array{name_at(0x100), name_at(0x110), name_at(0x135), name_at(0x140)}),
                ElementsAre("none", "later", "none", "third"));
}

TEST_F(PerfMapTest, WaitsForTheRestOfALine) {
    add("100 10 han");
    EXPECT_EQ(name_at(0x100), "none");
    add("dler\n");
    EXPECT_EQ(name_at(0x100), "handler");
}

TEST_F(PerfMapTest, ForgetsEverythingWhenTheFileIsWrittenAnew) {
    add("100 10 old\n");
    rewrite("200 10 new\n300 10 longer\n");
    EXPECT_THAT((std::array{name_at(0x100), name_at(0x200)}), ElementsAre("none", "new"));
    rewrite("400 10 short\n");
    EXPECT_THAT((std::array{name_at(0x200), name_at(0x400)}), ElementsAre("none", "short"));
}

TEST_F(PerfMapTest, SkipsAHugeLineAndTruncatesALongName) {
    add("100 10 " + std::string(2000, 'a') + "\n200 10 " + std::string(200'000, '1') +
        " 10 b\n300 10 c\n");
    EXPECT_EQ(name_at(0x100), std::string(Stack::max_name_bytes, 'a'));
    EXPECT_THAT((std::array{name_at(0x200), name_at(0x300)}), ElementsAre("none", "c"));
}

TEST_F(PerfMapTest, ReadsOnlyTheEndOfAFileOfATerabyte) {
    add("100 10 early\n");
    ASSERT_GT(lseek(file.get(), off_t{1} << 40U, SEEK_SET), 0);
    add("\n200 10 late\n");
    EXPECT_THAT((std::array{name_at(0x100), name_at(0x200)}), ElementsAre("none", "late"));
}

TEST_F(PerfMapTest, KeepsTheNewestFunctionsWhenItIsFull) {
    std::string lines;
    for (std::size_t i = 1; i <= PerfMap::max_functions + 10; ++i)
        lines += std::to_string(i) + "0 10 f\n";
    add(lines + "5 1 newest\n");
    EXPECT_THAT((std::array{name_at(0x10), name_at(5)}), ElementsAre("none", "newest"));
    EXPECT_LT(map.memory_bytes(), 16U << 20U);
}

TEST(KernelSymbols, NamesCodeAndNotDataOrPadding) {
    const FakeRoot root{{"/kallsyms", "ffffffff81000000 T __entry_text_start\n"
                                      "ffffffff81000000 T entry_SYSCALL_64\n"
                                      "ffffffff81000100 T __pfx_vfs_read\n"
                                      "ffffffff81000110 T vfs_read\n"
                                      "ffffffff81000200 D jiffies\n"
                                      "ffffffffc0000000 t nft_do_chain\t[nf_tables]\n"
                                      "ffffffffc0100000 t bpf_prog_abc_sample_stack\t[bpf]\n"},
                        {"/hidden", "0000000000000000 T vfs_read\n"}};
    KernelSymbols symbols(root.path() + "/kallsyms");
    EXPECT_EQ(symbols.frame_at(0xffffffff81000004)->function, "entry_SYSCALL_64");
    EXPECT_EQ(symbols.frame_at(0xffffffff81000210)->function, "vfs_read");
    EXPECT_EQ(symbols.frame_at(0xffffffffc0000010)->function, "nft_do_chain");
    EXPECT_EQ(*symbols.frame_at(0xffffffffa0000000), (Frame{"", "", FrameKind::kernel}));
    EXPECT_EQ(symbols.frame_at(0xffffffffc0002000)->function, "") << "a module that came later";
    EXPECT_EQ(symbols.frame_at(0xffffffffc0108000)->function, "[bpf]");
    EXPECT_TRUE(KernelSymbols(root.path() + "/hidden").is_empty());
}

TEST(Mappings, AreThoseThatCanHoldCode) {
    const auto mappings = parse_code_mappings(
        "00400000-00401000 r--p 00000000 08:02 17    /opt/my app/node\n"
        "00401000-00452000 r-xp 00001000 08:02 17    /opt/my app/node (deleted)\n"
        "7f0000-800000 rwxp 00000000 00:00 0 \n");
    EXPECT_THAT(mappings,
                ElementsAre(Mapping{0x401000, 0x452000, 0x1000, 17, "/opt/my app/node (deleted)"},
                            Mapping{0x7f0000, 0x800000}));
    EXPECT_EQ(language_of(mappings), Language::node);
}

TEST(ProgramSymbols, ReadsABoundedPartOfATableThatClaimsToBeHuge) {
    const Fd file(memfd_create("program", 0));
    Elf64_Ehdr header{};
    std::ranges::copy(std::string_view("\177ELF\2\1\1"), header.e_ident);
    header.e_phoff = sizeof(header);
    header.e_phnum = 1;
    header.e_shoff = sizeof(header) + sizeof(Elf64_Phdr);
    header.e_shnum = 2;
    constexpr std::uint64_t huge = std::uint64_t{1} << 42U;
    const Elf64_Phdr segment{PT_LOAD, PF_X, 0, 0, 0, huge, huge, 0};
    std::array<Elf64_Shdr, 2> sections{};
    sections[0].sh_size = sections[1].sh_size = huge;
    sections[1].sh_type = SHT_SYMTAB;
    sections[1].sh_offset = 4096;
    const auto add = [&](const auto& part) {
        ASSERT_EQ(write(file.get(), &part, sizeof(part)), sizeof(part));
    };
    add(header);
    add(segment);
    add(sections);
    ASSERT_EQ(ftruncate(file.get(), huge), 0);

    ProgramSymbols program(file, "program", RootedFs("/nonexistent"));
    EXPECT_EQ(*program.frame_at(100, Demangler()), (Frame{"", "program"}));
    EXPECT_LT(program.memory_bytes(), 4096U);
}

} // namespace
} // namespace ts::symbols
