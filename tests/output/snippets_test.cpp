// vmtests/node_tests gives these snippets to the real Docker, systemd and API server.
#include "output/common/config_snippets.hpp"
#include "predict/simulated_trace.hpp"

namespace ts {
namespace {

using simulator::Job;
using Texts = std::vector<std::string>;

Texts snippets_in(const simulator::Setup& setup, const Change& change) {
    SimulatedTrace trace(setup);
    const Predictor predictor = trace.predictor();
    Texts texts;
    for (const ConfigSnippet& one :
         for_detected_platform(snippets_for(predictor.predict(change), predictor.check())))
        texts.push_back(one.text);
    return texts;
}

Texts snippets_of(Identity identity, const Change& change) {
    const std::vector<Job> jobs = batches();
    simulator::Setup setup = app_with_limit({50ms, 100ms, {}}, jobs);
    setup.groups[0].identity = std::move(identity);
    setup.groups[0].threads = 4;
    return snippets_in(setup, change);
}

Texts pod_snippets(const Change& change, Duration pod_quota = 70ms,
                   const std::string& name = "web-5d8f7c9b4-x2k9q") {
    const std::vector<Job> jobs = batches();
    simulator::Setup setup = pod(jobs, {}, pod_quota);
    for (simulator::GroupSetup& group : setup.groups)
        group.identity.labels[3].value = name;
    return snippets_in(setup, change);
}

TEST(Snippets, QuoteANameThatAShellWouldRun) {
    EXPECT_THAT(snippets_of({"/a'; reboot #", "a"}, {.burst = 20ms}),
                ElementsAre(R"(echo 20000 >'/sys/fs/cgroup/a'\''; reboot #/cpu.max.burst')"));
    EXPECT_THAT(pod_snippets({.millicores = 900}, 70ms, "web'; reboot #-0"),
                ElementsAre(testing::StartsWith("resources:")));
}

TEST(Snippets, NameThePodsControllerIfItsNameShowsTheKind) {
    EXPECT_THAT(pod_snippets({.millicores = 1500}),
                ElementsAre("kubectl -n shop set resources deployment/web -c app --limits "
                            "cpu=1500m --requests cpu=1500m"));
    EXPECT_THAT(pod_snippets({.millicores = 1500}, 70ms, "web-2"),
                ElementsAre(HasSubstr("statefulset/web")));
    EXPECT_THAT(pod_snippets({.millicores = 1500}, 70ms, "web-29384756-x2k9q"),
                ElementsAre(HasSubstr("cronjob/web")));
    EXPECT_THAT(pod_snippets({.millicores = 1500}, 70ms, "web-x2k9q"),
                ElementsAre("resources: {requests: {cpu: 1500m}, limits: {cpu: 1500m}}",
                            HasSubstr("patch pod web-x2k9q --subresource resize")));
}

TEST(Snippets, RaiseAPodsOwnLimitToo) {
    EXPECT_THAT(
        pod_snippets({.millicores = 1500, .raises_pod = true}, 60ms),
        ElementsAre(HasSubstr(
            R"("spec":{"resources":{"requests":{"cpu":"1600m"},"limits":{"cpu":"1600m"}},"containers")")));
}

TEST(Snippets, GiveABurstToThePodAndToItsContainer) {
    EXPECT_THAT(pod_snippets({.burst = 20ms}),
                ElementsAre("echo 20000 >/sys/fs/cgroup/pod/cpu.max.burst && echo 20000 "
                            ">/sys/fs/cgroup/pod/app/cpu.max.burst"));
}

TEST(Snippets, TurnOnTheKubeletsGateForAnotherPeriod) {
    EXPECT_THAT(pod_snippets({.period = 20ms}),
                ElementsAre(HasSubstr("CustomCPUCFSQuotaPeriod: true")));
}

TEST(Snippets, AddressAUsersOwnSystemd) {
    EXPECT_THAT(
        snippets_of({"/user.slice/user-1000.slice/user@1000.service/app.slice/a.service",
                     "a",
                     {{"unit", "a.service"}}},
                    {.millicores = 900}),
        ElementsAre("systemctl --user --machine 1000@.host set-property a.service CPUQuota=90%"));
}

TEST(Snippets, WriteTheFileOfACgroupThatItsUnitDidNotLimit) {
    EXPECT_THAT(
        snippets_of({"/a.service/worker", "a", {{"unit", "a.service"}}}, {.millicores = 900}),
        ElementsAre("echo '90000 100000' >/sys/fs/cgroup/a.service/worker/cpu.max"));
}

TEST(Snippets, SetThreadsOnlyForTheProgramThatUsedTheQuotaAndByASettingThatCapsIt) {
    // The simulator's threads belong to process 1.
    const auto with = [](const char* kind, std::uint32_t pid, std::uint32_t threads = 4) {
        return snippets_of(
            {"/app", "app", {}, {{kind, "", pid, "program", threads, "", false, 8, {}}}},
            {.threads = 2});
    };
    EXPECT_THAT(with("go", 1), ElementsAre("GOMAXPROCS=2"));
    EXPECT_THAT(with("nginx", 1), ElementsAre("worker_processes 2;"));
    EXPECT_THAT(with("go", 99), IsEmpty());
    EXPECT_THAT(with("gunicorn", 1, 3), IsEmpty());
    for (const char* kind : {"jvm", "node", "dotnet"})
        EXPECT_THAT(with(kind, 1), IsEmpty()) << kind;
}

} // namespace
} // namespace ts
