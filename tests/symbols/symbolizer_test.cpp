#include "base/format.hpp"
#include "base/text.hpp"
#include "support.hpp"
#include "symbols/symbolizer.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

namespace ts::symbols {

[[gnu::noinline]] std::uint64_t address_in_caller() {
    return reinterpret_cast<std::uint64_t>(__builtin_return_address(0));
}

[[gnu::noinline]] std::uint64_t known_function() {
    return address_in_caller() + 0;
}

namespace {

std::vector<Frame> frames_of(const std::shared_ptr<Job>& job) {
    while (!job->is_done)
        std::this_thread::sleep_for(1ms);
    std::vector<Frame> frames;
    for (const auto& frame : job->stack.frames)
        frames.push_back(*frame);
    return frames;
}

ProcessId this_process() {
    const std::string stat = read_file("/proc/self/stat").value_or("");
    const auto fields = split(stat, ' ');
    return {static_cast<std::uint32_t>(getpid()), to_integer<std::uint64_t>(fields[27]).value_or(0),
            to_integer<std::uint64_t>(fields[26]).value_or(0)};
}

TEST(Symbolizer, NamesThisProgramAndItsLibraryAndStopsAtRubbish) {
    Symbolizer symbolizer("/proc");
    const auto in_libc = reinterpret_cast<std::uint64_t>(&getppid) + 1;
    const auto job =
        symbolizer.submit({this_process(), 0, 1, {known_function(), in_libc, 8, known_function()}});
    EXPECT_THAT(frames_of(job), ElementsAre(Frame{"ts::symbols::known_function", "unit_tests"},
                                            Frame{"getppid", "libc.so.6"}));
}

TEST(Symbolizer, GivesNoNamesIfTheProcessNowRunsAnotherProgram) {
    Symbolizer symbolizer("/proc");
    ProcessId earlier = this_process();
    earlier.start_stack += 16;
    EXPECT_THAT(frames_of(symbolizer.submit({earlier, 0, 1, {known_function()}})),
                ElementsAre(Frame{"", "", FrameKind::gone}));
}

// Process 70 has the id 1 in its container, and code that it made itself at the address 0x1000.
class ContainerTest : public testing::Test {
protected:
    ContainerTest() {
        // It started a moment ago.
        timespec now{};
        clock_gettime(CLOCK_BOOTTIME, &now);
        proc.add("/70/stat",
                 format("70 (a) b) S 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 {} 0 0 0 0 9 8",
                        now.tv_sec * sysconf(_SC_CLK_TCK)));
        proc.add("/70/status", format("Uid:\t0\t0\t0\t{}\nNStgid:\t70\t1\n", getuid()));
        std::filesystem::create_symlink("../container", proc.path() + "/70/root");
    }

    std::string name() {
        Symbolizer symbolizer(proc.path());
        return frames_of(symbolizer.submit({{70, 8, 9}, 70, 1, {0x1000}})).at(0).function;
    }

    const FakeRoot proc{{"/70/maps", "1000-2000 rwxp 00000000 00:00 0\n"},
                        {"/container/tmp/perf-70.map", "1000 10 of another process\n"},
                        {"/container/inside", "1000 10 inside\n"},
                        {"/outside", "1000 10 a secret of the node\n"}};
    const std::string map = proc.path() + "/container/tmp/perf-1.map";
};

TEST_F(ContainerTest, ItsPerfMapHasTheIdOfItsOwnNamespace) {
    EXPECT_EQ(name(), "");
    proc.add("/container/tmp/perf-1.map", "1000 10 handler\n");
    EXPECT_EQ(name(), "handler");
}

TEST_F(ContainerTest, ALinkCannotLeaveItsRoot) {
    for (const std::string& target : {proc.path() + "/outside", std::string("../../outside")}) {
        std::filesystem::create_symlink(target, map);
        EXPECT_EQ(name(), "");
        std::filesystem::remove(map);
    }
    std::filesystem::create_symlink("/inside", map);
    EXPECT_EQ(name(), "inside");
}

TEST_F(ContainerTest, APipeIsNotOpened) {
    ASSERT_EQ(mkfifo(map.c_str(), 0600), 0);
    EXPECT_EQ(name(), "");
}

TEST_F(ContainerTest, TheMapOfAnEarlierProcessIsIgnored) {
    proc.add("/container/tmp/perf-1.map", "1000 10 handler\n");
    std::filesystem::last_write_time(map, std::filesystem::file_time_type::clock::now() - 1min);
    EXPECT_EQ(name(), "");
}

} // namespace
} // namespace ts::symbols
