#include "app/gate_check.hpp"

#include "app/caveat_notices.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "output/common/labels.hpp"
#include "query/gate.hpp"

namespace ts {
namespace {

std::string describe(const GateFailure& failure, const Summary& summary) {
    switch (failure.kind) {
    case GateFailure::Kind::no_group:
        return no_group_to_check;
    case GateFailure::Kind::incomplete:
        return "the figures are incomplete: " + format_missing_data(summary);
    case GateFailure::Kind::hidden_latency:
        return format("{}: the latency of {} is unknown, because a server's own log leaves out the "
                      "wait in the socket",
                      printable(failure.condition->text()),
                      printable(failure.group->info.identity.name));
    case GateFailure::Kind::sandbox:
        return format("{} runs in a Kata sandbox, so {}",
                      printable(failure.group->info.identity.name), sandbox_note(Sandbox::kata));
    case GateFailure::Kind::condition:
        break;
    }
    const Condition& condition = *failure.condition;
    if (condition.needs_requests() && summary.host.requests == RequestSource::none)
        return format("{}: there are no requests to test. Trace with --requests, or give "
                      "--request-log FILE",
                      printable(condition.text()));
    return format("{}: {} is {}{}", printable(condition.text()), condition.field_name(),
                  format_field_value(failure.value, condition.unit()),
                  failure.group != nullptr ? " in " + printable(failure.group->info.identity.name)
                                           : "");
}

} // namespace

std::vector<std::string> gate_failures(const Summary& summary, const std::vector<Condition>& gate) {
    if (!gate.empty())
        warn_of_caveats(summary.host.caveats);
    std::vector<std::string> messages;
    for (const GateFailure& failure : check_gate(summary, gate)) {
        if (std::string message = describe(failure, summary);
            std::ranges::count(messages, message) == 0)
            messages.push_back(std::move(message));
    }
    return messages;
}

void check_gate_has_requests(const std::vector<Condition>& gate, const SourceOptions& source) {
    for (const Condition& condition : gate)
        refuse_if(condition.needs_requests() && source.files.empty() && !source.probes.requests,
                  format("--fail-if {} needs --requests", quote(condition.text())));
}

ExitStatus finish_gate(std::vector<std::string> failures, const std::vector<Condition>& gate,
                       const RunResult& result) {
    if (!result.unmatched.empty() && !gate.empty())
        failures.emplace_back("a selector matched nothing");
    for (const std::string& failure : failures)
        warn("check failed: " + failure);
    return result.status == ExitStatus::done && !failures.empty() ? ExitStatus::check_failed
                                                                  : result.status;
}

} // namespace ts
