// This is libFuzzer's target for request logs. It passes any bytes through the readers, and joins
// the result with a short trace in which a pod freezes.
#include "base/error.hpp"
#include "request_logs/join/explain.hpp"
#include "request_logs/join/joiner.hpp"

#include <cstdlib>

namespace ts::request_logs {
namespace {

using namespace std::chrono_literals;

class OrderCheck : public EventSink {
public:
    void accept(const Event& event) override {
        const auto* request = std::get_if<event::Request>(&event.what);
        if (event.time < last_ || (request != nullptr && request->latency < 0s))
            std::abort();
        last_ = event.time;
    }

private:
    Time last_;
};

void exercise(std::string_view bytes) {
    const RequestLog log = read_log(Input::of(bytes, "the log"));
    event::Snapshot::Contents contents;
    contents.unix_offset = log.first_end.time_since_epoch() - 1s;
    contents.groups.emplace_back().id = 1;
    contents.groups.back().identity = {"/cart", "cart", {{"pod", "cart-1"}, {"workload", "cart"}}};

    OrderCheck check;
    Joiner joiner(log, true);
    joiner.send_to(check);
    joiner.accept({Time(), 0, event::Snapshot{std::make_shared<decltype(contents)>(contents)}});
    joiner.accept({Time(2s), 0, event::Clock{contents.unix_offset}});
    // The search for a clock offset is slow, so only some inputs get a freeze.
    if (bytes.size() % 64 == 0)
        joiner.on_freeze({1, {}, {}}, {Time(990ms), Time(1090ms)});
    joiner.accept({Time(1min), 0, event::End{}});
    explain_join(log, joiner.result());
}

} // namespace
} // namespace ts::request_logs

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        ts::request_logs::exercise({reinterpret_cast<const char*>(data), size});
    } catch (const ts::Error&) { // NOLINT(bugprone-empty-catch): rejecting input is correct
    }
    return 0;
}
