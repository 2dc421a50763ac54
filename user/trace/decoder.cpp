#include "trace/decoder.hpp"

#include "trace/schema.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace ts::trace {
namespace {

struct Malformed : std::exception {};

void require(bool condition) {
    if (!condition) [[unlikely]]
        throw Malformed();
}

// These checks cover what analysis and output rely on, beyond the types of the fields.

template <typename Value> void check(Value& value) {
    if constexpr (requires { value.cpu; })
        require(value.cpu < max_cpus);
    if constexpr (requires { value.thread; })
        require(value.thread != nullptr);
}

void check(Limit& limit) {
    require(limit.period.count() > 0 && limit.quota.value_or(limit.period).count() > 0);
}

void check(Host& host) {
    require(host.cpus <= max_cpus);
    host.model = std::min(host.model, KernelModel::unknown);
    require(host.requests <= RequestSource::log && host.sample_interval >= Duration());
}

void check(CommandResult& command) {
    require(!command.arguments.empty() && (command.exit_status || command.signal));
}

void check(GroupState& state) {
    require(state.id != 0 && state.queues.size() <= max_cpus);
    check(state.limit);
}

void check(event::Snapshot& snapshot) {
    require(snapshot.contents && snapshot.contents->groups.size() <= max_groups);
}

void check(event::Appeared& appeared) {
    require(appeared.state != nullptr);
}

void check(event::Renamed& renamed) {
    require(renamed.identity != nullptr);
}

void check(event::Named& named) {
    require(named.cgroup != nullptr);
}

void check(event::LimitSet& set) {
    check(set.limit);
}

void check(event::Granted& granted) {
    require(granted.cpu < max_cpus && granted.kind <= GrantKind::returned);
}

void check(event::Switched& switched) {
    require(switched.cpu < max_cpus && switched.thread && switched.kind <= SwitchKind::exited);
}

void check(event::Request& request) {
    require(request.kind <= RequestKind::unpaired && request.age >= Duration() &&
            request.latency >= Duration() && request.age + request.latency < max_time &&
            request.unread.value_or(Duration()) >= Duration() &&
            request.unread.value_or(Duration()) <= request.latency);
}

// A kind or a language that a later release has added gets the nearest meaning.
void check(NumberedFrame& numbered) {
    Frame& frame = numbered.frame;
    require(std::max(frame.function.size(), frame.file.size()) <= Stack::max_name_bytes);
    frame.kind = frame.kind <= FrameKind::too_slow ? frame.kind : FrameKind::compiled;
}

void check(Stack& stack) {
    require(!stack.frames.empty() && stack.frames.size() <= 2 * Stack::max_depth);
    stack.language = stack.language <= Language::dotnet ? stack.language : Language::native;
}

void check(event::Sample& sample) {
    require(sample.thread && sample.stack);
}

struct Context {
    FrameTable& frames;
    std::vector<std::shared_ptr<const Thread>> threads = {};
    std::uint64_t list_items = 0;
    bool lacks_frame = false; // The record refers to a frame of a chunk that is missing.
};

class FieldReader {
public:
    FieldReader(const char* next, const char* end, Context& context)
        : next_(next), end_(end), context_(context) {}

    [[nodiscard]] bool empty() const { return next_ == end_; }

    std::uint64_t read_varint() {
        std::uint64_t value = 0;
        for (unsigned shift = 0;; shift += 7) {
            require(!empty() && shift < 64);
            const auto byte = static_cast<unsigned char>(*next_++);
            value |= std::uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80)
                return value;
        }
    }

    // Reads a length, and returns a reader for that many of the following bytes.
    FieldReader read_section() {
        const std::uint64_t length = read_varint();
        require(length <= static_cast<std::uint64_t>(end_ - next_));
        next_ += length;
        return {next_ - length, next_, context_};
    }

    // A record from an older release may have fewer fields, and one from a newer release may have
    // more.
    template <typename Value> void get_each(Value& value) {
        std::apply([&](auto&... field) { ((empty() ? void() : get(field)), ...); }, fields(value));
        check(value);
    }

private:
    template <typename Value> void get(Value& value) {
        if constexpr (Structure<Value>) {
            read_section().get_each(value);
        } else if constexpr (std::is_signed_v<Value>) {
            const std::uint64_t zigzag = read_varint();
            const auto wide = static_cast<std::int64_t>(zigzag >> 1U ^ (0 - (zigzag & 1U)));
            value = static_cast<Value>(wide);
            require(value == wide);
        } else {
            const std::uint64_t wide = read_varint();
            value = static_cast<Value>(wide);
            require(static_cast<std::uint64_t>(value) == wide);
        }
    }
    void get(Duration& duration) {
        Duration::rep count = 0;
        get(count);
        duration = Duration(count);
        require(duration > -max_time && duration < max_time);
    }
    void get(Time& time) {
        Duration since_boot{};
        get(since_boot);
        time = Time(since_boot);
    }
    void get(std::string& text) {
        const FieldReader bytes = read_section();
        require(static_cast<std::uint64_t>(bytes.end_ - bytes.next_) <= max_text_bytes);
        text.assign(bytes.next_, bytes.end_);
    }
    template <typename Value> void get(std::optional<Value>& value) {
        if (read_varint() != 0)
            get(value.emplace());
    }
    template <typename Value> void get(std::vector<Value>& list) {
        const std::uint64_t count = read_varint();
        require(count <= max_groups && (context_.list_items += count) <= max_list_items);
        for (std::uint64_t i = 0; i < count; ++i)
            get(list.emplace_back());
    }
    template <typename Value> void get(std::shared_ptr<const Value>& shared) {
        auto value = std::make_shared<Value>();
        get(*value);
        shared = std::move(value);
    }
    void get(std::shared_ptr<const Thread>& thread) {
        const std::uint64_t index = read_varint();
        require(index < context_.threads.size());
        thread = context_.threads[index];
    }
    void get(std::shared_ptr<const Frame>& frame) {
        const std::uint64_t number = read_varint();
        const FrameTable& frames = context_.frames;
        if (!frames.empty() && frames[number % max_frames].first == number)
            frame = frames[number % max_frames].second;
        context_.lacks_frame = context_.lacks_frame || !frame;
    }

    const char* next_;
    const char* end_;
    Context& context_;
};

// Returns false for a record type that a later release has added.
template <typename... Payloads>
bool read_payload(std::uint64_t type, FieldReader& body, std::variant<Payloads...>& payload) {
    const auto read_as = [&]<typename Payload>() {
        if constexpr (record_type<Payload> != 0) {
            if (type == record_type<Payload>) {
                body.get_each(payload.template emplace<Payload>());
                return true;
            }
        }
        return false;
    };
    return (read_as.template operator()<Payloads>() || ...);
}

void read_frame(FieldReader& body, FrameTable& frames) {
    NumberedFrame numbered;
    body.get_each(numbered);
    frames.resize(max_frames);
    frames[numbered.number % max_frames] = {numbered.number,
                                            std::make_shared<Frame>(std::move(numbered.frame))};
}

} // namespace

std::optional<std::uint32_t> decode(const ChunkHeader& header, std::string_view raw,
                                    FrameTable& frames, EventSink& sink) {
    Context context{frames};
    FieldReader records(raw.data(), raw.data() + raw.size(), context);
    Event event{header.first, 0, event::Removed{}};
    std::uint32_t events = 0;
    std::optional<Time> last_lost_sample;
    try {
        while (!records.empty()) {
            const std::uint64_t type = records.read_varint();
            FieldReader body = records.read_section();
            const std::uint64_t time_delta = body.read_varint();
            require(time_delta <= static_cast<std::uint64_t>((header.last - event.time).count()));
            event.time += Duration(static_cast<Duration::rep>(time_delta));
            event.group = body.read_varint();
            context.list_items = 0;
            if (type == thread_record_type) {
                require(context.threads.size() < max_threads);
                auto thread = std::make_shared<Thread>();
                body.get_each(*thread);
                context.threads.push_back(std::move(thread));
                continue;
            }
            if (type == frame_record_type) {
                read_frame(body, frames);
            } else if (read_payload(type, body, event.what)) {
                // A sample has a record for each of its groups, and these have the same time.
                if (!std::exchange(context.lacks_frame, false))
                    sink.accept(event);
                else if (std::exchange(last_lost_sample, event.time) != event.time)
                    sink.accept({event.time, 0, event::LostSamples{1}});
            }
            ++events;
        }
    } catch (const Malformed&) {
        return events;
    }
    return std::nullopt;
}

} // namespace ts::trace
