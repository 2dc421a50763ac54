// These helpers let a test write samples.
#pragma once

#include "base/text.hpp"
#include "stream.hpp"

namespace ts {

// `calls` begins with the outermost function, as in "main;handler". "?" is a function with no name.
// A name can end with "@" and its file, which is "jit" or "kernel" for those kinds.
inline event::Sample sample_of(std::string_view calls, Language language = Language::native,
                               const std::string& thread = "app") {
    Stack stack{{}, language};
    for (const std::string_view call : split(calls, ';')) {
        const std::size_t at = call.rfind('@');
        const std::string name(call.substr(0, at));
        const std::string file(at == std::string_view::npos ? "app" : call.substr(at + 1));
        const FrameKind kind = file == "jit"      ? FrameKind::jit
                               : file == "kernel" ? FrameKind::kernel
                                                  : FrameKind::compiled;
        stack.frames.insert(
            stack.frames.begin(),
            std::make_shared<Frame>(
                Frame{name == "?" ? "" : name, kind == FrameKind::compiled ? file : "", kind}));
    }
    return {std::make_shared<Thread>(Thread{1, 1, {}, thread}), std::make_shared<Stack>(stack)};
}

inline Host host_with_stacks() {
    Host host;
    host.sample_interval = 10ms;
    return host;
}

// A SampledRun writes one period after another.
class SampledRun {
public:
    void add_periods(int count, bool stalls, const std::vector<event::Sample>& samples) {
        for (; count > 0; --count, start_ += 100ms) {
            for (const event::Sample& sample : samples)
                stream_.send(start_ + 1ms, sample);
            if (stalls)
                stream_.throttle(start_ + 50ms, 0);
            stream_.end_period(start_ + 100ms, 10ms * samples.size());
            if (stalls)
                stream_.unthrottle(start_ + 100ms, 0);
        }
    }

    Summary finish() {
        stream_.end(start_);
        return aggregator_.take_total();
    }

private:
    Aggregator aggregator_;
    Stream stream_{aggregator_, {half_a_cpu()}, {}, host_with_stacks()};
    Duration start_{};
};

} // namespace ts
