// The HTTP server runs on its own thread. A reply is rendered only as fast as its client reads it.
// So no client can delay the ring-buffer reader or another client, or hold much memory.
#pragma once

#include "base/file.hpp"

#include <chrono>
#include <functional>
#include <memory>

namespace ts {

struct Reply {
    int status = 200;
    std::string type = "text/plain; charset=utf-8";
    // This appends the next piece, and returns false if that was the last.
    std::function<bool(std::string&)> body;
    // This is called with the time that it took to render and compress all the pieces.
    std::function<void(std::chrono::nanoseconds)> on_rendered = {};
};

class HttpServer {
public:
    // Above this number, a new connection closes the one that has been idle longest.
    static constexpr std::size_t max_connections = 64;

    // The router is called on the server's thread, for a GET or a HEAD.
    using Router = std::function<Reply(std::string_view path)>;

    HttpServer(Fd listening, Router router);
    HttpServer(const HttpServer&) = delete;
    HttpServer& operator=(const HttpServer&) = delete;
    ~HttpServer();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace ts
