// The probes read no data, so messages that are not requests are recognised by their sizes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>

namespace ts::message_sizes {

constexpr bool is_one_of(std::uint32_t bytes, std::initializer_list<std::uint32_t> sizes) {
    return std::ranges::find(sizes, bytes) != sizes.end();
}

// The largest ones hold a post-quantum key and a session ticket.
constexpr bool can_be_tls_hello(std::uint32_t bytes) {
    return bytes >= 100 && bytes <= 4000;
}

// Returns whether this can be all that a client without a certificate sends to end a TLS handshake.
constexpr bool is_tls_handshake_end(std::uint32_t bytes) {
    // TLS 1.3: Finished with SHA-256 or SHA-384, with or without a ChangeCipherSpec of 6 bytes
    // before it. Java pads the record with 16 bytes.
    if (is_one_of(bytes, {58, 64, 74, 80, 90, 96}))
        return true;
    // TLS 1.2: a key exchange (none if the session is resumed, X25519, P-256, P-384 or RSA), then
    // ChangeCipherSpec, and then Finished with AES-GCM or ChaCha20.
    return is_one_of(bytes - 6 - 45, {0, 42, 75, 107, 267}) ||
           is_one_of(bytes - 6 - 37, {0, 42, 75});
}

// A TLS record adds this much: with ChaCha20 in TLS 1.2, in TLS 1.3, and with AES-GCM in TLS 1.2.
constexpr bool is_tls_record_of(std::uint32_t content, std::uint32_t bytes) {
    return is_one_of(bytes - content, {21, 22, 29});
}

// Each side sends an alert before it closes a TLS connection.
constexpr bool is_tls_alert(std::uint32_t bytes) {
    return is_tls_record_of(2, bytes);
}

// These are HTTP/2's frames. A client's first message is its preface and its SETTINGS.
constexpr std::uint32_t http2_min_preface = 24 + 9;
constexpr std::uint32_t http2_settings_ack = 9;
constexpr std::uint32_t http2_window_update = 13;
constexpr std::uint32_t http2_ping = 17;
constexpr std::uint32_t http2_max_control = http2_ping + 29;

} // namespace ts::message_sizes
