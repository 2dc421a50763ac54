// vmtests/node_tests compares the rules with what real language runtimes report about themselves.
// These tests cover the releases and the failures that those tests do not.
#include "domain/runtime_rules.hpp"
#include "node/runtimes/go_buildinfo.hpp"
#include "support.hpp"

#include <elf.h>
#include <fcntl.h>

#include <random>

namespace ts {
namespace {

ProcessContext on_64_cpus(std::vector<std::string> environment,
                          std::vector<std::string> arguments = {"java"}) {
    return {std::move(environment), std::move(arguments), 64, {120ms, 100ms, 0ms}, 2};
}

TEST(RuntimeRules, AnOldJvmReadsTheLimitOnlyOnACgroupVersionThatItSupports) {
    ProcessContext v1 = on_64_cpus({});
    v1.cgroup_version = 1;
    for (const auto& [version, on_v1, on_v2] :
         std::vector<std::tuple<std::string, unsigned, unsigned>>{{"1.8.0_181", 64, 64},
                                                                  {"1.8.0_191", 2, 64},
                                                                  {"1.8.0_372", 2, 2},
                                                                  {"11.0.15", 2, 64},
                                                                  {"11.0.16.1", 2, 2},
                                                                  {"21", 2, 2}}) {
        EXPECT_EQ(jvm_runtime(version, v1).threads, on_v1) << version;
        EXPECT_EQ(jvm_runtime(version, on_64_cpus({})).threads, on_v2) << version;
    }
}

TEST(RuntimeRules, JvmFlagsEndAtTheMainClassAndAreUnknownIfInAFile) {
    const std::string flag = "-XX:ActiveProcessorCount=7";
    EXPECT_EQ(jvm_runtime("21", on_64_cpus({}, {"java", "-cp", "lib", flag, "Main"})).threads, 7U);
    EXPECT_EQ(jvm_runtime("21", on_64_cpus({}, {"java", "-jar", "app.jar", flag})).threads, 2U);
    EXPECT_EQ(jvm_runtime("21", on_64_cpus({}, {"java", "@flags", "Main"})).threads, std::nullopt);
}

TEST(RuntimeRules, AnUnreadableEnvironmentIsNotTreatedAsEmpty) {
    ProcessContext hidden = on_64_cpus({});
    hidden.environment.reset();
    EXPECT_EQ(go_runtime({"1.22.1", "", ""}, on_64_cpus({"GOMAXPROCS=many"})).threads, 64U);
    EXPECT_EQ(go_runtime({"1.22.1", "", ""}, hidden).threads, std::nullopt);
    EXPECT_EQ(node_runtime("", hidden).threads, std::nullopt);
}

// As the linker laid it out before 1.18, and with no sections.
std::string old_go_binary() {
    struct Image {
        Elf64_Ehdr header;
        Elf64_Phdr data;
        char marker[16];
        std::uint64_t pointers[2];
        std::uint64_t strings[2][2];
        char text[64];
    };
    constexpr std::uint64_t base = 0x400000;
    Image image{};
    std::ranges::copy(std::string_view(ELFMAG "\x02"), image.header.e_ident);
    image.header.e_phoff = offsetof(Image, data);
    image.header.e_phnum = 1;
    image.data = {PT_LOAD, PF_R | PF_W, 0, base, base, sizeof(Image), sizeof(Image), 0};
    std::ranges::copy(std::string_view("\xff Go buildinf:\x08"), image.marker);
    std::ranges::copy(std::string_view("go1.16.15dep\tgo.uber.org/automaxprocs\tv1\n"), image.text);
    for (const std::size_t i : {0U, 1U}) {
        image.pointers[i] = base + offsetof(Image, strings) + 16 * i;
        image.strings[i][0] = base + offsetof(Image, text) + 9 * i;
        image.strings[i][1] = i == 0 ? 9 : 32;
    }
    return {reinterpret_cast<const char*>(&image), sizeof(image)};
}

TEST(AGoBinary, IsReadWithinBoundsWhateverItHolds) {
    const FakeRoot root{};
    const auto read = [&](const std::string& bytes) {
        root.add("/binary", bytes);
        return read_go_build(Fd(open((root.path() + "/binary").c_str(), O_RDONLY)));
    };
    const GoBuild build = read(old_go_binary()).value_or(GoBuild());
    EXPECT_EQ(build.version, "1.16.15");
    EXPECT_EQ(build.automaxprocs, "1");
    EXPECT_FALSE(read("#!/bin/sh\n").has_value());

    std::mt19937 random(1);
    for (int round = 0; round < 500; ++round) {
        std::string bytes = old_go_binary();
        for (int change = 0; change < 4; ++change)
            bytes[random() % bytes.size()] = static_cast<char>(random());
        EXPECT_LE(read(bytes).value_or(GoBuild()).version.size(), 32U);
    }
}

} // namespace
} // namespace ts
