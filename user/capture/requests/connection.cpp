#include "capture/requests/connection.hpp"

#include "capture/requests/message_sizes.hpp"

#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;
using namespace message_sizes;

// One sign of overlap can be an accident, such as a client that was paused between its headers and
// its body. So each sign adds to a connection's suspicion, and each clean request takes 1 off. A
// connection counts as overlapping from two signs within 100 requests until its suspicion is 0.
constexpr int one_sign = 100;
constexpr int max_suspicion = 1000;

// A connection's first requests are held back, so that they are not paired if it turns out to
// overlap.
constexpr std::uint32_t exchanges_on_trial = 16;

// A client sends the parts of one short request without such a pause, apart from round trips.
constexpr Duration max_pause_in_request = 5ms;
constexpr std::uint32_t short_request_bytes = 1000;
// A client that waits longer after its TLS handshake has opened the connection in advance.
constexpr Duration max_pause_after_handshake = 20ms;

constexpr std::size_t max_messages = 256;

// Positions wrap around.
bool is_before(std::uint32_t one, std::uint32_t other) {
    return static_cast<std::int32_t>(one - other) < 0;
}

} // namespace

// A packet from the socket's backlog is reported twice. The first report has the right time.
void Connection::add_unread(Message message) {
    if (received_ && !is_before(*received_, message.end))
        return;
    const auto next = std::ranges::find_if(
        unread_, [&](const Message& other) { return !is_before(other.end, message.end); });
    if (next != unread_.end() && next->end == message.end) {
        if (message.arrived < next->arrived)
            *next = message;
    } else if (next != unread_.end() || unread_.size() < max_messages) {
        unread_.insert(next, message);
    } else {
        unread_.back().end = message.end;
    }
}

void Connection::arrive(const ts_socket_record& record) {
    add_unread({time_of(record.header), record.position, record.position,
                has_flag(record.header, TS_REPLY_IN_FLIGHT)});
}

void Connection::read(const ts_socket_record& record, PairingResults& results) {
    // The kernel has no round-trip time until it has measured one.
    round_trip_ = std::min<Duration>(std::chrono::microseconds(record.round_trip_us), 500ms);
    if (record.arrival_time != 0) {
        const std::uint32_t start = record.arrival_position - record.arrival_unread;
        const Message message{Time(to_duration(record.arrival_time)), start,
                              record.arrival_position, has_flag(record.header, TS_REPLY_IN_FLIGHT),
                              time_of(record.header)};
        if (!received_) {
            received_ = start;
            seen_from_start_ = start == 0;
        }
        // Nearly always, one message has arrived and is now read.
        if (unread_.empty() && received_ == start && record.position == message.end) {
            received_ = message.end;
            return take(message, results);
        }
        add_unread(message);
    }
    auto next = unread_.begin();
    for (; received_ && next != unread_.end() && is_before(*received_, record.position); ++next) {
        next->start = *std::exchange(received_, next->end);
        next->read = time_of(record.header);
        take(*next, results);
    }
    unread_.erase(unread_.begin(), next);
    if (received_ && !is_before(*received_, record.position))
        return;

    // The arrival of this data is unknown. That matters only if the data begins a request.
    received_ = record.position;
    std::erase_if(unread_, [&](const Message& one) { return !is_before(*received_, one.end); });
    if (exchange_ && !exchange_->last_write)
        return;
    end_exchange(time_of(record.header), results);
    reply_expired_ = false;
    ++results.missed_arrivals;
}

void Connection::take(const Message& message, PairingResults& results) {
    if (exchanges_ <= 3 && take_as_handshake(message))
        return;
    const bool overlaps = shows_overlap(message);
    if (overlaps) {
        exchange_->overlaps = true;
        suspect_overlap(one_sign);
    }
    if (message.end - message.start <= http2_max_control && is_http2_control(message))
        suspect_overlap(seen_from_start_ && exchanges_ <= 3 ? max_suspicion : one_sign);
    // An overlapping connection may never write, so its messages do not wait for a reply.
    if (exchange_ &&
        (exchange_->last_write || (is_overlapping_ && messages_.size() >= max_messages)))
        end_exchange(message.read, results);

    if (!exchange_) {
        exchange_ = {message.arrived, message.read - message.arrived, message.start, {}};
        exchange_->overlaps = overlaps;
        reply_expired_ = false;
        ++exchanges_;
        if (std::exchange(awaits_first_request_, false) &&
            message.arrived - first_exchange_->end <= max_pause_after_handshake + 2 * round_trip_) {
            exchange_->start = first_exchange_->start;
            exchange_->unread += first_exchange_->unread;
        }
        if (!first_exchange_)
            first_exchange_ = {exchange_->start, exchange_->unread, {}};
    }
    exchange_->last_arrival = message.arrived;
    if (seen_from_start_ && exchange_->position == 0 && !is_tls_ &&
        first_request_bytes_ == message.start)
        first_request_bytes_ = message.end;
    if (messages_.size() < max_messages)
        messages_.push_back(message);
}

// A TLS handshake looks like one request, or two if the server asks for another ClientHello, and
// then a message of a known size. It is dropped, and its time counts towards the first request.
bool Connection::take_as_handshake(const Message& message) {
    if (is_tls_ || !seen_from_start_ || exchanges_ == 0)
        return false;
    const bool continues = exchange_ && !exchange_->last_write;
    const std::uint32_t earlier_exchanges = exchanges_ - (continues ? 1 : 0);
    const std::uint32_t start = continues ? exchange_->position : message.start;
    const std::uint32_t hello_bytes =
        exchange_ && !continues ? start - exchange_->position : previous_request_bytes_;
    if (earlier_exchanges < 1 || earlier_exchanges > 2 || !can_be_tls_hello(hello_bytes) ||
        hello_bytes == message.end - start || !is_tls_handshake_end(message.end - start))
        return false;
    hellos_.add(member_, first_request_bytes_);
    is_tls_ = awaits_first_request_ = true;
    first_exchange_->end = message.read;
    drop_open_request();
    held_.clear();
    exchanges_ = 0;
    suspicion_ = 0;
    reply_expired_ = is_overlapping_ = false;
    return true;
}

// Clients give up handshakes during a stall, or when another connection becomes free. What is left
// looks like one request, so it is recognised by the size of earlier ClientHellos. One of those can
// be a chance match, so that is enough only if the client had left before the server's reply.
bool Connection::is_in_handshake() const {
    constexpr std::uint32_t max_alert_bytes = 31;
    return seen_from_start_ && !is_tls_ && exchanges_ <= 2 &&
           received_.value_or(0) - first_request_bytes_ <= max_alert_bytes &&
           hellos_.count(member_, first_request_bytes_) >= (wrote_to_open_client_ ? 3 : 1);
}

bool Connection::shows_overlap(const Message& message) const {
    if (!exchange_)
        return false;
    if (exchange_->last_write)
        return message.arrived < *exchange_->last_write || message.crossed_reply;
    return message.start - exchange_->position < short_request_bytes &&
           message.arrived - exchange_->last_arrival > max_pause_in_request + 2 * round_trip_;
}

// Even with one request at a time, HTTP/2 and gRPC send frames that would look like requests.
bool Connection::is_http2_control(const Message& message) const {
    const std::uint32_t bytes = message.end - message.start;
    if (seen_from_start_ && exchanges_ >= 1 && exchanges_ <= 3 &&
        message.start >= http2_min_preface &&
        (is_tls_ ? is_tls_record_of(http2_settings_ack, bytes) : bytes == http2_settings_ack))
        return true;
    // A connection from before the trace may or may not use TLS.
    const bool is_ping = (!is_tls_ && bytes == http2_ping) ||
                         ((is_tls_ || !seen_from_start_) && is_tls_record_of(http2_ping, bytes));
    return is_ping &&
           (last_write_bytes_ == bytes || last_write_bytes_ == bytes + http2_window_update);
}

void Connection::suspect_overlap(int weight) {
    suspicion_ = std::min(suspicion_ + weight, max_suspicion);
    is_overlapping_ = is_overlapping_ || suspicion_ > one_sign;
}

void Connection::write(const ts_socket_record& record) {
    // The kernel also pushes a socket while a write waits for room.
    if (written_ == record.position)
        return;
    last_write_bytes_ = written_ || seen_from_start_
                            ? std::optional(record.position - written_.value_or(0))
                            : std::nullopt;
    written_ = record.position;
    wrote_to_open_client_ = wrote_to_open_client_ || !has_flag(record.header, TS_CLIENT_CLOSED);
    const Time time = time_of(record.header);
    if (exchange_)
        exchange_->write_before_last = std::exchange(exchange_->last_write, time);
    else if (awaits_first_request_)
        first_exchange_->end = time;
    else if (std::exchange(reply_expired_, false) && !is_tls_alert(last_write_bytes_.value_or(0)))
        suspect_overlap(one_sign); // The server streams, or sends data without being asked.
}

void Connection::end_exchange(Time time, PairingResults& results) {
    if (!exchange_)
        return;
    const Exchange& exchange = *exchange_;
    previous_request_bytes_ = messages_.back().end - exchange.position;
    if (!exchange.overlaps && suspicion_ > 0 && --suspicion_ == 0)
        is_overlapping_ = false;
    const TimedRequest request{exchange.overlaps     ? RequestKind::unpaired
                               : exchange.last_write ? RequestKind::answered
                                                     : RequestKind::unanswered,
                               exchange.start, exchange.last_write.value_or(time), exchange.unread};
    const bool is_on_trial = exchanges_ <= exchanges_on_trial && !is_overlapping_;
    if (!is_on_trial && held_.empty() && !is_overlapping_ && !exchange.overlaps) {
        results.requests.push_back(request);
    } else {
        for (const Message& message : messages_)
            held_.push_back({request, &message == &messages_.front(),
                             message.read - message.arrived, message.arrived});
        if (!is_on_trial)
            release(results);
    }
    drop_open_request();
}

void Connection::release(PairingResults& results) {
    for (const Held& held : held_) {
        if (is_overlapping_ || held.request.kind == RequestKind::unpaired)
            results.requests.push_back({RequestKind::unpaired, held.message_arrived,
                                        held.message_arrived + held.message_unread,
                                        held.message_unread});
        else if (held.is_first_message)
            results.requests.push_back(held.request);
    }
    held_.clear();
}

void Connection::expire(Time quiet_since, Time held_since, PairingResults& results) {
    if (is_in_handshake())
        return;
    if (exchange_ && (exchange_->last_write || is_overlapping_) &&
        exchange_->last_write.value_or(exchange_->last_arrival) <= quiet_since) {
        reply_expired_ = exchange_->last_write.has_value();
        end_exchange(quiet_since, results);
    }
    if (!held_.empty() && held_.front().request.end <= held_since)
        release(results);
}

void Connection::flush(Time time, PairingResults& results) {
    if (has_unreported() && is_in_handshake()) {
        // Each completed handshake pays for one, so that chance matches cannot hide many requests.
        if (wrote_to_open_client_)
            hellos_.remove(member_, first_request_bytes_);
        drop_open_request();
        held_.clear();
    }
    drop_tls_alerts();
    end_exchange(time, results);
    release(results);
}

bool Connection::drop_open_request() {
    messages_.clear();
    const bool was_open = exchange_.has_value();
    exchange_.reset();
    return was_open;
}

// The alerts that close a TLS connection are neither a request nor a part of a reply.
void Connection::drop_tls_alerts() {
    if (exchange_ && (is_tls_ || !seen_from_start_)) {
        const bool wrote_alert = !last_write_bytes_ || is_tls_alert(*last_write_bytes_);
        if (is_tls_alert(messages_.back().end - exchange_->position) &&
            (!exchange_->last_write || (wrote_alert && !exchange_->write_before_last))) {
            drop_open_request();
        } else if (wrote_alert && exchange_->write_before_last) {
            exchange_->last_write = exchange_->write_before_last;
        }
    }
}

} // namespace ts
