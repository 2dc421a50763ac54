#include "serve/http/address.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>

#include <cerrno>

namespace ts {
namespace {

union SocketAddress {
    sockaddr_in6 ipv6;
    sockaddr_in ipv4;
    sockaddr any;
};

std::optional<SocketAddress> socket_address(const std::string& host, std::uint16_t port) {
    SocketAddress ipv4{.ipv4 = {AF_INET, htons(port), {}, {}}};
    SocketAddress ipv6{.ipv6 = {AF_INET6, htons(port), 0, {}, 0}};
    if (inet_pton(AF_INET, host.c_str(), &ipv4.ipv4.sin_addr) == 1)
        return ipv4;
    return inet_pton(AF_INET6, host.c_str(), &ipv6.ipv6.sin6_addr) == 1 ? std::optional(ipv6)
                                                                        : std::nullopt;
}

// Returns 0, or the errno of the failure.
int bind_to(const std::string& host, std::uint16_t& port, Fd& socket_fd) {
    SocketAddress where = socket_address(host, port).value_or(SocketAddress{});
    const bool is_ipv6 = where.any.sa_family == AF_INET6;
    socket_fd = Fd(socket(where.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (!socket_fd)
        return errno;
    const int yes = 1;
    const int no = 0;
    setsockopt(socket_fd.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    if (is_ipv6)
        setsockopt(socket_fd.get(), IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof(no));
    socklen_t size = is_ipv6 ? sizeof(where.ipv6) : sizeof(where.ipv4);
    if (bind(socket_fd.get(), &where.any, size) != 0 || listen(socket_fd.get(), SOMAXCONN) != 0 ||
        getsockname(socket_fd.get(), &where.any, &size) != 0)
        return errno;
    port = ntohs(is_ipv6 ? where.ipv6.sin6_port : where.ipv4.sin_port);
    return 0;
}

} // namespace

Address parse_address(std::string_view text) {
    const std::string lower = lower_case(trim(text));
    std::string_view host = lower;
    if (host.starts_with("http://"))
        host = host.substr(7, host.find('/', 7) - 7);
    std::optional<std::string_view> port;
    const std::size_t colon = host.rfind(':');
    if (!host.empty() && host.find_first_not_of("0123456789") == std::string_view::npos) {
        port = std::exchange(host, "localhost");
    } else if (colon != std::string_view::npos &&
               (host.find(':') == colon || host[colon - 1] == ']')) {
        port = host.substr(colon + 1);
        host = host.substr(0, colon);
    }
    if (host.starts_with('[') && host.ends_with(']'))
        host = host.substr(1, host.size() - 2);

    Address address;
    if (host != "localhost")
        address.host = host == "*" ? "" : host;
    if (lower.empty() || (!address.host.empty() && !socket_address(address.host, 0)))
        throw Error(ExitStatus::usage, format("{} is not an IP address and a port", quote(text)),
                    "Write it like 127.0.0.1:9779 or [::1]:9779, or :9779 for every address. "
                    "Host names are not looked up.");
    const auto number = port ? to_integer<std::uint16_t>(*port) : Address::default_port;
    if (!number)
        throw Error(ExitStatus::usage, format("{} has no port from 0 to 65535", quote(text)));
    address.port = *number;
    return address;
}

std::string format_address(const Address& address) {
    return address.host.find(':') == std::string::npos
               ? format("{}:{}", address.host.empty() ? "*" : address.host, address.port)
               : format("[{}]:{}", address.host, address.port);
}

Fd listen_on(Address& address) {
    Fd socket_fd;
    int reason = bind_to(address.host.empty() ? "::" : address.host, address.port, socket_fd);
    if (address.host.empty() && (reason == EAFNOSUPPORT || reason == EADDRNOTAVAIL))
        reason = bind_to("0.0.0.0", address.port, socket_fd);
    if (reason == 0)
        return socket_fd;
    throw Error(ExitStatus::failed,
                with_reason("cannot listen on " + format_address(address), reason),
                reason == EADDRNOTAVAIL ? "No active network interface has this address."
                                        : "Choose another port with --listen.");
}

} // namespace ts
