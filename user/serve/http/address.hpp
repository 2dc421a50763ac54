// Where to listen.
#pragma once

#include "base/file.hpp"

namespace ts {

struct Address {
    static constexpr std::uint16_t usual_port = 9779;

    std::string host = "127.0.0.1"; // in digits, or empty for every address
    std::uint16_t port = usual_port;
    bool operator==(const Address&) const = default;
};

// `127.0.0.1:9779`, `localhost:9779`, `[::1]:9779`, `:9779`, `9779` or `0.0.0.0`.
Address parse_address(std::string_view text);
std::string format_address(const Address& address);

// Where the port is 0, it is set to the one that the kernel chose.
Fd listen_on(Address& address);

} // namespace ts
