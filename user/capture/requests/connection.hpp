// A Connection pairs the data that arrives on one accepted TCP connection with the server's writes.
// A request is everything that arrives until the server writes, and its reply is everything that
// the server writes until more arrives. docs/requests.md gives the rules.
#pragma once

#include "capture/requests/known_hellos.hpp"
#include "capture/translate/record.hpp"

namespace ts {

struct TimedRequest {
    RequestKind kind = RequestKind::answered;
    Time start;
    Time end;
    Duration unread{};
};

// A Connection adds its results to this.
struct PairingResults {
    std::vector<TimedRequest> requests;
    std::uint64_t missed_arrivals = 0;
};

class Connection {
public:
    Connection(GroupId member, KnownHellos& hellos) : member_(member), hellos_(hellos) {}

    void arrive(const ts_socket_record& record);
    void read(const ts_socket_record& record, PairingResults& results);
    void write(const ts_socket_record& record);

    // Ends the reply if its last write was before `quiet_since`, and releases the requests that
    // have been held back since before `held_since`.
    void expire(Time quiet_since, Time held_since, PairingResults& results);
    // Ends everything, because the connection or the trace has ended.
    void flush(Time time, PairingResults& results);
    // Forgets the request that is open, and returns whether there was one.
    bool drop_open_request();

    [[nodiscard]] bool has_unreported() const { return exchange_ || !held_.empty(); }

private:
    // A Message is the data of one arrival.
    struct Message {
        Time arrived;
        std::uint32_t start = 0;
        std::uint32_t end = 0;
        bool crossed_reply = false; // The client sent it before it had the whole reply.
        Time read = {};
    };

    struct Exchange {
        Time start;
        Duration unread{};
        std::uint32_t position = 0; // This is the position of the request's first byte.
        Time last_arrival;
        std::optional<Time> last_write = {};
        std::optional<Time> write_before_last = {};
        bool overlaps = false;
    };

    // Whether a request can be paired may become clear only later, so this holds both results.
    struct Held {
        TimedRequest request;
        bool is_first_message = true; // Later messages of a request count only if it is unpaired.
        Duration message_unread{};
        Time message_arrived;
    };

    void add_unread(Message message);
    void take(const Message& message, PairingResults& results);
    bool take_as_handshake(const Message& message);
    [[nodiscard]] bool is_in_handshake() const;
    [[nodiscard]] bool shows_overlap(const Message& message) const;
    [[nodiscard]] bool is_http2_control(const Message& message) const;
    void suspect_overlap(int weight);
    void drop_tls_alerts();
    void end_exchange(Time time, PairingResults& results);
    void release(PairingResults& results);

    GroupId member_;
    KnownHellos& hellos_;

    std::vector<Message> unread_;           // These are in the order of their positions.
    std::optional<std::uint32_t> received_; // Every message up to this position has been taken.
    std::optional<std::uint32_t> written_;
    std::optional<std::uint32_t> last_write_bytes_;
    Duration round_trip_{};

    std::optional<Exchange> exchange_;
    std::vector<Message> messages_; // These are the first messages of the exchange.
    bool reply_expired_ = false;
    std::vector<Held> held_;

    // These describe the connection's start. `seen_from_start_` is false if that was not traced.
    bool seen_from_start_ = false;
    std::uint32_t exchanges_ = 0;
    std::uint32_t previous_request_bytes_ = 0;
    std::uint32_t first_request_bytes_ = 0;
    bool wrote_to_open_client_ = false;
    bool is_tls_ = false;
    struct Handshake {
        Time start;
        Duration unread{};
        Time end;
    };
    std::optional<Handshake> first_exchange_;
    bool awaits_first_request_ = false; // A TLS handshake has ended, and no request has come yet.

    int suspicion_ = 0;
    bool is_overlapping_ = false;
};

} // namespace ts
