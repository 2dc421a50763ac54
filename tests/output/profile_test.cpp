#include "base/file.hpp"
#include "domain/functions/type_arguments.hpp"
#include "output/format.hpp"
#include "output/text/report.hpp"
#include "stacks.hpp"

namespace ts {
namespace {

Summary summary_of(int periods, const event::Sample& when_stalled) {
    SampledRun run;
    run.add_periods(periods, true, {when_stalled, when_stalled});
    run.add_periods(periods, false, {sample_of("main;handle")});
    return run.finish();
}

std::string written(const Summary& total, const char* format, During during = During::all) {
    const FakeRoot folder{};
    Output output(folder.path() + "/out");
    find_format(format)->profile(output, {total, {total.groups.data()}, during}, {});
    output.flush();
    return read_file(folder.path() + "/out").value_or("");
}

TEST(FoldedFormat, HasTheGroupTheThreadAndThenTheOutermostFunctionFirst) {
    const Summary total = summary_of(3, sample_of("main;?;?;read@libc.so.6;vfs_read@kernel"));
    EXPECT_EQ(written(total, "folded"),
              "app;app;main;[app];read;vfs_read_[k] 6\napp;app;main;handle 3\n");
    EXPECT_EQ(written(total, "folded", During::calm), "app;app;main;handle 3\n");
}

TEST(ProfileFormats, KeepANameThatAContainerChoseAsText) {
    event::Sample sample = sample_of("main", Language::native, "a;b\n\x1b[2J");
    Stack stack = *sample.stack;
    stack.frames.insert(stack.frames.begin(),
                        std::make_shared<Frame>(Frame{"Lx;\nmain 999\x1b[2J\xff", "\x1b]0;file"}));
    sample.stack = std::make_shared<Stack>(stack);
    const Summary total = summary_of(50, sample);
    for (const std::string& text : {written(total, "text"), written(total, "json"),
                                    written(total, "folded"), report_text(total, {}, {})}) {
        EXPECT_THAT(text, HasSubstr("main 999"));
        EXPECT_EQ(text.find_first_of("\x1b\xff"), std::string::npos) << text;
        EXPECT_THAT(text, Not(HasSubstr("\nmain 999")));
    }
    const std::string folded = written(total, "folded", During::stalled);
    EXPECT_EQ(std::ranges::count(folded, ';'), 3) << folded;
}

TEST(Report, KeepsTheFunctionsOwnNameIfItsTypeArgumentsAreLong) {
    const std::string arguments = "std::string, std::map<std::string, std::vector<shop::Item> >";
    EXPECT_THAT(
        report_text(summary_of(40, sample_of("main;Cache<" + arguments + " >::rebuild")), {}, {}),
        HasSubstr("was in Cache<…>::rebuild and"));
}

TEST(TypeArguments, AreToldFromOtherBrackets) {
    EXPECT_EQ(without_type_arguments("<Vec<Box<dyn Fn() -> u8>> as Drop>::drop"),
              "<Vec<…> as Drop>::drop");
    EXPECT_EQ(without_type_arguments("Key<int>::operator<"), "Key<…>::operator<");
    EXPECT_EQ(without_type_arguments("slices.Sort[go.shape.[]int,go.shape.int].func1"),
              "slices.Sort[…].func1");
    for (const char* name :
         {"void shop.Cart.<init>(int[])", "py::<module>:/app.py", "a::operator<<"})
        EXPECT_EQ(without_type_arguments(name), name);
}

TEST(Report, NamesTheProgramIfSeveralHaveAFunctionOfThatName) {
    EXPECT_THAT(report_text(summary_of(40, sample_of("main@cron;handle@cron")), {}, {}),
                HasSubstr("was in handle of 'cron' and"));
}

TEST(Report, SaysNothingAboutTheCodeIfTheSamplesAreTooFew) {
    const event::Sample job = sample_of("main;rebuild");
    EXPECT_THAT(report_text(summary_of(10, job), {}, {}), Not(HasSubstr("rebuild")));
    const std::string text = report_text(summary_of(40, job), {}, {});
    EXPECT_THAT(text,
                HasSubstr("In stalled periods, 100% of the CPU time was in rebuild and what"));
    EXPECT_THAT(text, HasSubstr("rebuild (67%) · handle (33%)"));
    EXPECT_THAT(text, HasSubstr("120 samples · 0% truncated · 0% unnamed"));
}

} // namespace
} // namespace ts
