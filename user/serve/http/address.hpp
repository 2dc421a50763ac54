// An Address says where the HTTP server listens.
#pragma once

#include "base/file.hpp"

namespace ts {

struct Address {
    static constexpr std::uint16_t default_port = 9779;

    std::string host = "127.0.0.1"; // This is a numeric address, or empty for every address.
    std::uint16_t port = default_port;
    bool operator==(const Address&) const = default;
};

// Parses `127.0.0.1:9779`, `localhost:9779`, `[::1]:9779`, `:9779`, `9779` or `0.0.0.0`.
Address parse_address(std::string_view text);
std::string format_address(const Address& address);

// Returns a listening socket. If the port is 0, it is set to the port that the kernel chose.
Fd listen_on(Address& address);

} // namespace ts
