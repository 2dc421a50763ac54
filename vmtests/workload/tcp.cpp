#include "tcp.hpp"

#include "require.hpp"

#include "base/file.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>

namespace ts::workload {
namespace {

// Calls bind or connect with the loopback address.
bool use_address(decltype(connect)* call, const Fd& socket, const Settings& settings) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(static_cast<std::uint16_t>(settings.port));
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0;
}

// MSG_MORE holds the parts back, so a message is one packet however many writes it takes.
void send_message(const Fd& connection, const Settings& settings) {
    const std::array<char, message_bytes> bytes{};
    const std::size_t part = message_bytes / settings.writes;
    for (unsigned left = settings.writes; left > 0; --left)
        require(send(connection.get(), bytes.data(), part, left > 1 ? MSG_MORE : 0) > 0, "send");
}

// Returns false if the other side has closed the connection.
bool receive_message(const Fd& connection, const Settings& settings) {
    std::array<char, message_bytes> bytes{};
    for (unsigned left = settings.reads; left > 0; --left) {
        if (recv(connection.get(), bytes.data(), message_bytes / settings.reads, MSG_WAITALL) <= 0)
            return false;
    }
    return true;
}

} // namespace

void run_tcp_client(const Settings& settings) {
    for (unsigned done = 0; done < settings.rounds;) {
        const Fd connection(socket(AF_INET, SOCK_STREAM, 0));
        require(connection && use_address(connect, connection, settings), "connect");
        do {
            send_message(connection, settings);
            require(receive_message(connection, settings), "recv");
        } while (++done < settings.rounds && !settings.reconnect);
    }
}

void run_tcp_server(const Settings& settings) {
    const Fd listener(socket(AF_INET, SOCK_STREAM, 0));
    require(listener && use_address(bind, listener, settings), "bind");
    require(listen(listener.get(), SOMAXCONN) == 0, "listen");
    for (unsigned done = 0; done < settings.rounds;) {
        const Fd connection(accept(listener.get(), nullptr, nullptr));
        require(static_cast<bool>(connection), "accept");
        for (; receive_message(connection, settings); ++done)
            send_message(connection, settings);
    }
}

} // namespace ts::workload
