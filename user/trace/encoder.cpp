#include "trace/encoder.hpp"

#include "trace/schema.hpp"

#include <utility>

namespace ts::trace {
namespace {

void put_varint(std::string& bytes, std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U)
        bytes += static_cast<char>(value | 0x80U);
    bytes += static_cast<char>(value);
}

// Inserts at `start` the number of bytes that follow `start`.
void prefix_length(std::string& bytes, std::size_t start) {
    std::string length;
    put_varint(length, bytes.size() - start);
    bytes.insert(start, length);
}

} // namespace

struct Encoder::FieldWriter {
    Encoder& encoder;
    std::string bytes = {};

    template <typename Value> void put(const Value& value) {
        if constexpr (Structure<Value>) {
            const std::size_t start = bytes.size();
            put_each(value);
            prefix_length(bytes, start);
        } else if constexpr (std::is_signed_v<Value>) {
            const std::int64_t wide = value;
            put_varint(bytes, static_cast<std::uint64_t>(wide) << 1U ^
                                  static_cast<std::uint64_t>(wide >> 63U));
        } else {
            put_varint(bytes, static_cast<std::uint64_t>(value));
        }
    }
    void put(Duration duration) { put(duration.count()); }
    void put(Time time) { put(time.time_since_epoch()); }
    void put(const std::string& text) {
        const std::string_view kept = std::string_view(text).substr(0, max_text_bytes);
        put(kept.size());
        bytes += kept;
    }
    template <typename Value> void put(const std::optional<Value>& value) {
        put(value.has_value());
        if (value)
            put(*value);
    }
    template <typename Value> void put(const std::vector<Value>& list) {
        put(list.size());
        for (const Value& item : list)
            put(item);
    }
    template <typename Value> void put(const std::shared_ptr<const Value>& value) { put(*value); }
    void put(const std::shared_ptr<const Thread>& thread) { put(encoder.number_of(thread)); }
    void put(const std::shared_ptr<const Frame>& frame) { put(encoder.number_of(frame)); }

    template <typename Value> void put_each(const Value& value) {
        std::apply([&](const auto&... field) { (put(field), ...); }, fields(value));
    }
};

template <typename Payload>
void Encoder::add_record(std::uint64_t type, Time time, GroupId group, const Payload& payload) {
    // The body is built separately, because encoding it can add the records of a thread or of
    // frames, which must come first.
    FieldWriter body{*this};
    body.put(static_cast<std::uint64_t>((time - chunk_.header.last).count()));
    body.put(group);
    body.put_each(payload);
    put_varint(chunk_.bytes, type);
    put_varint(chunk_.bytes, body.bytes.size());
    chunk_.bytes += body.bytes;
    chunk_.header.last = time;
}

std::uint64_t Encoder::number_of(const std::shared_ptr<const Thread>& thread) {
    NumberedThread& known =
        threads_[thread->tid != 0 ? thread->tid
                                  : std::hash<std::string>()(thread->comm) + thread->pid];
    if (!known.thread || (known.thread != thread && *known.thread != *thread)) {
        known = {thread, threads_numbered_++};
        add_record(thread_record_type, chunk_.header.last, 0, *thread);
    }
    return known.number;
}

std::uint64_t Encoder::number_of(const std::shared_ptr<const Frame>& frame) {
    const auto [found, is_new] = frames_.try_emplace(frame, frames_numbered_);
    if (is_new) {
        add_record(frame_record_type, chunk_.header.last, 0,
                   NumberedFrame{frames_numbered_++, *frame});
        ++chunk_.header.events;
    }
    return found->second;
}

void Encoder::add(const Event& event) {
    if (std::holds_alternative<event::Snapshot>(event.what) ||
        frames_.size() + 2 * Stack::max_depth > max_frames)
        frames_.clear();
    ChunkHeader& header = chunk_.header;
    std::visit(
        [&]<typename Payload>(const Payload& payload) {
            if constexpr (record_type<Payload> != 0) {
                if (header.events++ == 0) {
                    header.first = header.last = event.time;
                    header.starts_with_snapshot = std::is_same_v<Payload, event::Snapshot>;
                }
                add_record(record_type<Payload>, event.time, event.group, payload);
            }
            if constexpr (std::is_same_v<Payload, event::Snapshot>)
                header.unix_offset = payload.contents->unix_offset;
            if constexpr (std::is_same_v<Payload, event::Clock>)
                header.unix_offset = payload.unix_offset;
        },
        event.what);
}

Chunk Encoder::take() {
    Chunk next;
    next.header.events_before = events();
    next.header.unix_offset = chunk_.header.unix_offset;
    threads_.clear();
    threads_numbered_ = 0;
    return std::exchange(chunk_, std::move(next));
}

} // namespace ts::trace
